// Writes a tensor as CSV.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_
#define GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_

#include <string>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// A row for each index of the first axis, without a header. The tensor holds numbers or strings.
// A string that a spreadsheet would run as a formula gets an apostrophe, and `note` hears of it.
std::string EncodeCsv(const Tensor& tensor, char separator, const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_
