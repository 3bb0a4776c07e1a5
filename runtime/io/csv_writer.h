// Writes a tensor as CSV.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_
#define GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_

#include <string>
#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// Whether a spreadsheet would run it. A number with a sign is no formula.
bool WouldBeAFormula(std::string_view text);

// Appends `text` as one cell, in quotes if it needs them.
void AppendCsvCell(std::string_view text, std::string* out);

// A row for each index of the first axis, without a header. The tensor holds numbers or strings.
// A string that a spreadsheet would run as a formula gets an apostrophe, and `note` hears of it.
std::string EncodeCsv(const Tensor& tensor, char separator, const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_WRITER_H_
