// Reads a matrix of numbers from a CSV file, as spreadsheets write them.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_H_
#define GRAPHRUN_RUNTIME_IO_CSV_H_

#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// The separator is a tab if the first row has one, or else a semicolon, a comma or spaces, unless a
// line such as "sep=;" names it. Between semicolons a comma is a decimal point. Cells may be
// quoted. Blank rows, comments, an empty last column and a first row without any number are
// skipped; `note` hears of the last. Errors name line and column.
StatusOr<Tensor> ParseCsv(std::string_view text, DataType dtype, const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_H_
