// Reads a matrix of numbers or strings from a CSV file, as spreadsheets and pandas write them.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_H_
#define GRAPHRUN_RUNTIME_IO_CSV_H_

#include <string>
#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"
#include "runtime/io/csv_table.h"

namespace graphrun {

enum class CsvHeader { kUnknown, kPresent, kAbsent };

// What is known besides the text.
struct CsvHints {
  CsvHeader header = CsvHeader::kUnknown;
  char separator = ',';  // The one that the file's name suggests.
  std::string name;      // Of the input, and so perhaps of a column.
  int64_t size = -1;     // The number of elements that the input takes, if that is fixed.
  int64_t rows = -1;     // The number of examples that other feeds have.
};

// Whether the first row is a header. One that could as well be data is an error.
StatusOr<bool> HasCsvHeader(const CsvTable& table, DataType dtype, const CsvHints& hints);

// docs/feeds.md has the rules. A header and pandas's index column are left out, and `note` hears of
// it. Errors name line and column.
StatusOr<Tensor> ParseCsv(std::string_view text, DataType dtype, const WarningHandler& note = {},
                          const CsvHints& hints = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_H_
