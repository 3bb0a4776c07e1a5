// Reads a table's entries from a text file, such as a vocabulary, which has one on each line.
#ifndef GRAPHRUN_KERNELS_STATE_TABLE_FILE_H_
#define GRAPHRUN_KERNELS_STATE_TABLE_FILE_H_

#include <string_view>

#include "kernels/state/table.h"

namespace graphrun {

struct TableFileFormat {
  // What a key or a value may be besides a column, which has a number from 0.
  static constexpr int64_t kLineNumber = -1;
  static constexpr int64_t kWholeLine = -2;

  int64_t key_index = kWholeLine;
  int64_t value_index = kLineNumber;
  int64_t line_count = -1;  // The lines to use, which must exist; -1 for all.
  char delimiter = '\t';
  int64_t first_line_number = 0;
};

StatusOr<TableEntries> ParseTableFile(std::string_view text, const TableFileFormat& format,
                                      DataType key_dtype, DataType value_dtype);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STATE_TABLE_FILE_H_
