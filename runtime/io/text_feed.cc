#include "runtime/io/text_feed.h"

#include <algorithm>

#include "runtime/io/json_tensor.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

// A row for each example, unless the whole matrix is one value of the target's shape.
StatusOr<Tensor> FitMatrix(const Tensor& matrix, const PartialTensorShape& shape, bool has_commas) {
  if (shape.unknown_rank()) return matrix;
  const int64_t rows = matrix.dim_size(0);
  const int64_t columns = matrix.dim_size(1);
  TensorShape whole;
  if (shape.dims() != 2 && shape.AsTensorShape(&whole) && whole.num_elements() == rows * columns) {
    return matrix.Reshaped(whole);
  }
  if (shape.dims() == 1 && rows == 1) return matrix.Reshaped({columns});
  TensorShape example;
  if (shape.dims() == 0 ||
      !PartialTensorShape(shape.dim_sizes().subspan(1)).AsTensorShape(&example)) {
    return matrix;
  }
  const bool is_one_example = example == matrix.shape();
  if (example.num_elements() != columns && !is_one_example) {
    const bool may_be_decimals = has_commas && columns == 2 * example.num_elements();
    return errors::InvalidArgument(
        "it has ", columns, " columns, but an input of shape ", shape, " takes ",
        example.num_elements(),
        may_be_decimals ? "; if its commas are decimal commas, write points instead" : "",
        columns == example.num_elements() + 1 && !may_be_decimals ? "; is one an index or a label?"
                                                                  : "");
  }
  example.InsertDim(0, is_one_example ? 1 : rows);
  return matrix.Reshaped(example);
}

// Lists that are nested as deeply as the target has axes already say their shape.
StatusOr<Tensor> FitLists(const Tensor& lists, const PartialTensorShape& shape) {
  if (shape.unknown_rank() || lists.dims() == shape.dims() || lists.NumElements() == 0)
    return lists;
  const int64_t rows = lists.dims() == 0 ? 1 : lists.dim_size(0);
  return FitMatrix(lists.Reshaped({rows, lists.NumElements() / rows}), shape, /*has_commas=*/false);
}

// Text in another encoding would miss the model's vocabulary without an error.
Status CheckIsUtf8(std::string_view text) {
  const size_t fault = FindInvalidUtf8(text);
  if (fault == std::string_view::npos) return OkStatus();
  return errors::InvalidArgument("line ", std::ranges::count(text.substr(0, fault), '\n') + 1,
                                 " is not UTF-8; save the file in that encoding");
}

}  // namespace

StatusOr<Tensor> ParseTextFeed(std::string_view text, std::optional<TensorFileFormat> format,
                               CsvHeader header, const FeedTarget& target,
                               const WarningHandler& note) {
  const bool holds_strings = target.dtype == DT_STRING;
  if (holds_strings) TF_RETURN_IF_ERROR(CheckIsUtf8(text));
  const std::string name =
      target.name.substr(0, target.name.ends_with(":0") ? target.name.size() - 2 : SIZE_MAX);
  if (header == CsvHeader::kUnknown) {
    if (format == TensorFileFormat::kJsonLines) {
      TF_ASSIGN_OR_RETURN(const Tensor lines, ParseJsonLines(text, target.dtype, name));
      return FitLists(lines, target.shape);
    }
    const size_t start = text.find_first_not_of(" \t\r\n");
    const bool has_bracket =
        start != std::string_view::npos && (text[start] == '[' || text[start] == '{');
    if (holds_strings ? format == TensorFileFormat::kJson : has_bracket) {
      TF_ASSIGN_OR_RETURN(const Tensor lists, ParseJsonTensor(text, target.dtype, name));
      return holds_strings ? FitLists(lists, target.shape) : lists;
    }
  }
  const CsvHints hints{.header = header,
                       .separator = format == TensorFileFormat::kTsv ? '\t' : ',',
                       .name = name,
                       .size = target.shape.num_elements(),
                       .rows = target.examples};
  const DataType dtype = target.dtype == DT_INVALID ? DT_FLOAT : target.dtype;
  TF_ASSIGN_OR_RETURN(const Tensor matrix, ParseCsv(text, dtype, note, hints));
  if (holds_strings && target.shape.unknown_rank() && matrix.dim_size(1) == 1) {
    return matrix.Reshaped({matrix.dim_size(0)});
  }
  return FitMatrix(matrix, target.shape,
                   !holds_strings && text.find(',') != std::string_view::npos);
}

}  // namespace graphrun
