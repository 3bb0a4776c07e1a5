#include "cli/row_flags.h"

#include "cli/image_flags.h"

namespace graphrun::cli {

void AddRowFlags(FlagSet& set, FeedOptions& options) {
  set.Repeated("--column", "INPUT=COLUMN[,...]", options.columns.sources,
               "Feed an input columns that have other names");
  set.Repeated("--default", "[NAME=]VALUE", options.columns.defaults,
               "The value of a column's empty cells, or of all");
  const auto store_format = [&options](const std::string& name) {
    options.format = name == "lines" ? RowFormat::kLines : RowFormatNamedBy("file." + name);
    return std::string();
  };
  set.Custom("--input-format", "FORMAT", store_format,
             "csv, tsv, json, jsonl or lines, whatever the name")
      .OneOf({"csv", "tsv", "json", "jsonl", "lines"});
  AddPixelFlags(set, options.columns.image_options);
}

void AddRowFiles(const InputPaths& paths, CommandFiles& files) {
  files.AddInputs(paths.media, "among the rows");
  for (const InputPaths::Table& table : paths.tables) {
    files.AddInput(table.path == "-" ? "/dev/stdin" : table.path, "a file of rows");
  }
}

}  // namespace graphrun::cli
