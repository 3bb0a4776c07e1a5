// The reader of each kind of file. open_rows.h chooses among them. docs/scoring.md has their rules.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_FORMATS_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_FORMATS_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/core/warning.h"
#include "runtime/io/records/plain_stream.h"
#include "runtime/io/rows/row_reader.h"
#include "runtime/io/rows/table_layout.h"

namespace graphrun {

struct RowSource {
  PlainStream stream;
  std::string name;  // For messages, such as "'a.csv'".
  WarningHandler note;
};

using OpenedRows = StatusOr<std::unique_ptr<RowReader>>;

// `layout` is that of the stream's next bytes.
OpenedRows OpenTableRows(RowSource source, TableLayout layout);

// The columns are "text" and "line".
OpenedRows OpenLineRows(RowSource source);

// A value on each line, or with `is_one_list` the items of a list. The members of an object are
// columns, and any other value is in the column "value".
OpenedRows OpenJsonRows(RowSource source, bool is_one_list);

// TFRecords. The features of tf.train.Example messages are columns.
OpenedRows OpenRecordRows(RowSource source);

// A .npy file, whose column is "value", or a .npz file with a column for each array.
OpenedRows OpenArrayRows(RowSource source);

// A row for each file, which is not opened. The columns are "file", and "folder" for the name of
// the folder that it is in.
std::unique_ptr<RowReader> FileRows(std::vector<std::string> paths);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_FORMATS_H_
