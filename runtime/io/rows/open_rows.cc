#include "runtime/io/rows/open_rows.h"

#include "absl/strings/match.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/npy.h"
#include "runtime/io/npz.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/records/record_formats.h"
#include "runtime/io/rows/json_cutter.h"
#include "runtime/io/tensor_file.h"
#include "runtime/io/wav.h"

namespace graphrun {
namespace {

constexpr size_t kHeadBytes = 4096;

Status NoRowsIn(std::string_view head) {
  if (head.starts_with("PAR1")) {
    return errors::InvalidArgument("this is a Parquet file; save it as CSV or JSON Lines");
  }
  if (DetectImageFormat(head).ok() || IsWav(head)) {
    return errors::InvalidArgument(
        "a picture or a recording must be a file whose name says so, as .jpg or .wav does");
  }
  return errors::InvalidArgument("it is neither text nor TFRecords, nor a .npy or .npz file; ",
                                 kTextEncodings);
}

// kJson for one list, kJsonLines, or else kUnknown. `head` may end within the first line.
RowFormat GuessJson(std::string_view head, bool takes_text) {
  head = WithoutSpaces(head);
  if (head.starts_with('{')) {
    const bool has_key = WithoutSpaces(head.substr(1)).starts_with('"');
    return has_key ? RowFormat::kJsonLines : RowFormat::kUnknown;
  }
  if (!head.starts_with('[')) return RowFormat::kUnknown;
  const std::string_view inside = WithoutSpaces(head.substr(1));
  if (inside.starts_with('{') || (takes_text && inside.starts_with('"'))) return RowFormat::kJson;
  if (takes_text) return RowFormat::kUnknown;
  const size_t line_end = head.find('\n');
  const bool is_whole_line =
      line_end == std::string_view::npos ||
      CutJson(head.substr(0, line_end), [](std::string_view, std::string_view) {}).ok();
  return is_whole_line ? RowFormat::kJsonLines : RowFormat::kJson;
}

}  // namespace

RowFormat RowFormatNamedBy(const std::string& path) {
  const bool is_packed = absl::EndsWithIgnoreCase(path, ".gz");
  const auto format = FormatNamedBy(is_packed ? path.substr(0, path.size() - 3) : path);
  if (format == TensorFileFormat::kCsv) return RowFormat::kCsv;
  if (format == TensorFileFormat::kTsv) return RowFormat::kTsv;
  if (format == TensorFileFormat::kJson) return RowFormat::kJson;
  return format == TensorFileFormat::kJsonLines ? RowFormat::kJsonLines : RowFormat::kUnknown;
}

OpenedRows OpenRows(RowSource source, RowFormat format, TableHints hints) {
  TF_ASSIGN_OR_RETURN(std::string_view head, source.stream.bytes->Peek(kHeadBytes));
  head = head.substr(0, kHeadBytes);
  TF_RETURN_IF_ERROR(CheckNotLfsPointer(head));
  if (StartsWithTfRecord(head)) return OpenRecordRows(std::move(source));
  if (IsNpy(head) || IsZip(head)) return OpenArrayRows(std::move(source));
  // Text that people wrote may have a stray control character, but no zero.
  if (format == RowFormat::kUnknown ? !LooksLikeText(head.substr(0, 64))
                                    : head.find('\0') != std::string_view::npos) {
    return NoRowsIn(head);
  }

  if (format == RowFormat::kUnknown && hints.header == CsvHeader::kUnknown) {
    format = GuessJson(head, hints.takes_text);
  }
  if (format == RowFormat::kJson || format == RowFormat::kJsonLines) {
    const bool is_one_list = format == RowFormat::kJson && WithoutSpaces(head).starts_with('[');
    return OpenJsonRows(std::move(source), is_one_list);
  }
  if (format == RowFormat::kLines) return OpenLineRows(std::move(source));

  hints.separator = format == RowFormat::kTsv ? '\t' : ',';
  StatusOr<TableLayout> layout = FindTableLayout(source.stream.bytes.get(), hints);
  if (format == RowFormat::kUnknown && hints.takes_text && hints.header == CsvHeader::kUnknown) {
    // A line of text may be just such a name, so it takes a first line with several.
    const bool is_table =
        layout.ok() && layout->was_named && layout->columns.size() > 1 && layout->title_lines == 0;
    if (!is_table) return OpenLineRows(std::move(source));
  }
  TF_RETURN_IF_ERROR(layout.status());
  return OpenTableRows(std::move(source), *std::move(layout));
}

}  // namespace graphrun
