// Works out how a table of text was saved, from its first rows.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_TABLE_LAYOUT_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_TABLE_LAYOUT_H_

#include <string>
#include <vector>

#include "runtime/io/csv.h"
#include "runtime/io/records/byte_stream.h"
#include "runtime/io/rows/row_reader.h"

namespace graphrun {

// What the reader of a file is looking for.
struct TableHints {
  std::vector<std::string> names;  // Of columns that it would take.
  bool takes_text = false;         // It would take one string for each row, whatever its name.
  CsvHeader header = CsvHeader::kUnknown;
  char separator = ',';  // The one that the file's name suggests.
};

struct TableLayout {
  char separator = ',';
  std::vector<TableColumn> columns;  // None for a file without rows.
  bool has_comments = false;         // Lines that start with "# " are no rows.

  std::string header;       // As the file has it; empty if it has none.
  bool was_named = false;   // The header has one of the hints' names.
  int64_t top_line = 1;     // That of the header, or else of the first row.
  size_t top_offset = 0;    // Likewise.
  int64_t title_lines = 0;  // Those above it that are not blank.
};

// Only looks at the stream. Fails where the first row could as well be a header as data.
StatusOr<TableLayout> FindTableLayout(ByteStream* stream, const TableHints& hints);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_TABLE_LAYOUT_H_
