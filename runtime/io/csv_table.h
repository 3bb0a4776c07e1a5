// The rows of a CSV file as people save it: with any separator, blank rows and comments.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_TABLE_H_
#define GRAPHRUN_RUNTIME_IO_CSV_TABLE_H_

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/io/csv_reader.h"

namespace graphrun {

// It points into the text. A row is cut into cells on demand, since those may be many millions.
struct CsvTable {
  struct Row {
    int64_t line = 0;
    std::string_view text;
  };

  // The separator is a tab if the first row has one, or else a semicolon, a comma or spaces. Lines
  // that start with "# " are comments.
  static StatusOr<CsvTable> OfNumbers(std::string_view text);

  // Text may hold any character, so another separator than `usual` counts only if it gives every
  // row the same several cells, and `usual` does not.
  static StatusOr<CsvTable> OfStrings(std::string_view text, char usual);

  // Up to `count` rows from the start of a file, without those that are malformed. There may be
  // none.
  static CsvTable Head(std::string_view text, char separator, bool holds_numbers, size_t count);

  // What a first line such as "sep=;" says.
  static std::optional<char> NamedSeparator(std::string_view text);

  std::vector<CsvField> Cells(const Row& row) const;

  char separator = ',';   // A first line such as "sep=;" overrules the above.
  std::vector<Row> rows;  // At least one, and none that is blank.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_TABLE_H_
