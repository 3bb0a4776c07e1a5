// Gives the cells of a row the dtype that an input wants.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_CELL_VALUES_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_CELL_VALUES_H_

#include <string>

#include "runtime/io/rows/row_reader.h"

namespace graphrun {

// It is absent, blank or null, or among numbers a mark such as NA.
bool IsMissing(const TableCell& cell, DataType dtype);

// Sets one element of a tensor of numbers or strings. Text from a table loses the spaces at its
// ends, and must be UTF-8.
Status StoreCell(const TableCell& cell, NumberStyle style, Tensor& tensor, int64_t index);

// All its values, in the shape that it gives them. Text in brackets is a list. So, with
// `expects_list`, are numbers that spaces or commas separate.
StatusOr<Tensor> ValuesOfCell(const TableCell& cell, DataType dtype, NumberStyle style,
                              bool expects_list);

// For a table that is written: text as it was, a number, a list as JSON, or nothing.
std::string TextOfCell(const TableCell& cell);

// Appends it as a JSON value. What a table had is a string, even if it looks like a number.
void AppendJsonOfCell(const TableCell& cell, std::string* out);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_CELL_VALUES_H_
