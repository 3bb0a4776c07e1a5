// Recognises what kind of rows a file or a pipe holds.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_OPEN_ROWS_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_OPEN_ROWS_H_

#include <string>

#include "runtime/io/rows/formats.h"

namespace graphrun {

// The kinds of text. Binary files are recognised by their contents.
enum class RowFormat { kUnknown, kCsv, kTsv, kJson, kJsonLines, kLines };

// By the extension, in any letter case and before any ".gz". A ".txt" file may be a table.
RowFormat RowFormatNamedBy(const std::string& path);

// Text of an unknown format is JSON if it starts as that does. Otherwise it is lines if the hints
// would take them and it has no header with one of their names, and else a table. Errors do not
// name the file.
OpenedRows OpenRows(RowSource source, RowFormat format, TableHints hints);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_OPEN_ROWS_H_
