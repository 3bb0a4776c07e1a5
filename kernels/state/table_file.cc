#include "kernels/state/table_file.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "kernels/formulas/binary.h"

namespace graphrun {
namespace {

// False if `text` is not such an element, or the dtype has no text form.
bool ParseElement(const std::string& text, int64_t index, Tensor* column) {
  switch (column->dtype()) {
    case DT_STRING:
      column->data<tstring>()[index] = text;
      return true;
    case DT_INT32:
      return absl::SimpleAtoi(text, column->data<int32>() + index);
    case DT_INT64:
      return absl::SimpleAtoi(text, column->data<int64>() + index);
    case DT_FLOAT:
      return absl::SimpleAtof(text, column->data<float>() + index);
    case DT_DOUBLE:
      return absl::SimpleAtod(text, column->data<double>() + index);
    default:
      return false;
  }
}

StatusOr<Tensor> ReadColumn(const std::vector<std::string>& lines, const TableFileFormat& format,
                            int64_t index, DataType dtype) {
  if (index == TableFileFormat::kLineNumber && dtype != DT_INT64) {
    return errors::InvalidArgument("line numbers are int64, but the table needs ", dtype);
  }
  TF_ASSIGN_OR_RETURN(Tensor column, Tensor::Allocate(dtype, {std::ssize(lines)}));
  for (int64_t i = 0; i < std::ssize(lines); ++i) {
    if (index == TableFileFormat::kLineNumber) {
      column.data<int64>()[i] = formula::Add()(i, format.first_line_number);
      continue;
    }
    std::vector<std::string> fields;
    if (index != TableFileFormat::kWholeLine) {
      fields = absl::StrSplit(lines[i], format.delimiter);
      if (index >= std::ssize(fields)) {
        return errors::InvalidArgument("line ", i + 1, " has ", fields.size(),
                                       " columns, and so no column ", index);
      }
    }
    const std::string& field = fields.empty() ? lines[i] : fields[index];
    if (!ParseElement(field, i, &column)) {
      return errors::InvalidArgument("'", field, "' on line ", i + 1, " is not a valid ", dtype);
    }
  }
  return column;
}

}  // namespace

StatusOr<TableEntries> ParseTableFile(std::string_view text, const TableFileFormat& format,
                                      DataType key_dtype, DataType value_dtype) {
  std::vector<std::string> lines;
  while (!text.empty() && std::ssize(lines) != format.line_count) {
    const size_t length = std::min(text.find('\n'), text.size());
    std::erase(lines.emplace_back(text.substr(0, length)), '\r');
    if (lines.back().empty()) return errors::InvalidArgument("line ", lines.size(), " is empty");
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  if (std::ssize(lines) < format.line_count) {
    return errors::InvalidArgument("it has ", lines.size(), " lines, but vocab_size is ",
                                   format.line_count);
  }
  TableEntries entries;
  TF_ASSIGN_OR_RETURN(entries.keys, ReadColumn(lines, format, format.key_index, key_dtype));
  TF_ASSIGN_OR_RETURN(entries.values, ReadColumn(lines, format, format.value_index, value_dtype));
  return entries;
}

}  // namespace graphrun
