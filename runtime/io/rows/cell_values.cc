#include "runtime/io/rows/cell_values.h"

#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "runtime/io/convert_tensor.h"
#include "runtime/io/escape.h"
#include "runtime/io/json_tensor.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

using CellKind = TableCell::Kind;

template <typename T>
bool ParsePlainly(std::string_view text, T* value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *value);
  return error == std::errc() && end == text.data() + text.size();
}

// Nearly every cell of a large table is one of these.
bool StorePlainNumber(std::string_view text, NumberStyle style, Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DT_INT64) return ParsePlainly(text, tensor.data<int64>() + index);
  if (tensor.dtype() == DT_INT32) return ParsePlainly(text, tensor.data<int32>() + index);
  if (style.point_may_group && text.find('.') != std::string_view::npos) return false;
  if (tensor.dtype() == DT_DOUBLE) return ParsePlainly(text, tensor.data<double>() + index);
  double value = 0;
  if (tensor.dtype() != DT_FLOAT || !ParsePlainly(text, &value)) return false;
  if (std::abs(value) > std::numeric_limits<float>::max()) return false;
  tensor.data<float>()[index] = static_cast<float>(value);
  return true;
}

Status StoreText(std::string_view text, NumberStyle style, Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DT_STRING) {
    tensor.data<tstring>()[index] = text;
    return OkStatus();
  }
  text = WithoutSpaces(text);
  if (StorePlainNumber(text, style, tensor, index)) return OkStatus();
  TF_ASSIGN_OR_RETURN(const Number number, ParseTypedNumber(text, style));
  if (SetNumber(tensor, index, number)) return OkStatus();
  return errors::InvalidArgument(Quoted(text), " does not fit ",
                                 DataTypePythonName(tensor.dtype()));
}

// Text is read as numbers, and whole numbers become text, since either may be an identifier.
StatusOr<Tensor> ConvertValues(const Tensor& values, DataType dtype) {
  const bool becomes_text = dtype == DT_STRING && DataTypeIsInteger(values.dtype());
  const bool was_text = values.dtype() == DT_STRING && dtype != DT_STRING;
  if (!becomes_text && !was_text) return ConvertTensor(values, dtype);
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(dtype, values.shape()));
  for (int64_t i = 0; i < values.NumElements(); ++i) {
    const std::string text = was_text ? values.data<tstring>()[i] : NumberText(values, i);
    TF_RETURN_IF_ERROR(StoreText(text, {}, result, i));
  }
  return result;
}

StatusOr<Tensor> ParseSeparatedNumbers(std::string_view text, DataType dtype, NumberStyle style) {
  // A comma separates where a space follows it, or where nothing else does.
  const std::string spaced = absl::StrReplaceAll({text.data(), text.size()}, {{", ", " "}});
  std::vector<std::string> words =
      absl::StrSplit(spaced, absl::ByAnyChar(" \t\r\n;"), absl::SkipEmpty());
  if (words.size() == 1 && !style.comma_is_decimal) words = absl::StrSplit(spaced, ',');
  TF_ASSIGN_OR_RETURN(Tensor values, Tensor::Allocate(dtype, {std::ssize(words)}));
  for (int64_t i = 0; i < std::ssize(words); ++i) {
    TF_RETURN_IF_ERROR(StoreText(words[i], style, values, i));
  }
  return values;
}

// As JSON has it, or as Python or NumPy print it.
StatusOr<Tensor> ParseList(std::string_view text, DataType dtype, NumberStyle style) {
  StatusOr<Tensor> values = ParseJsonTensor(text, dtype, "");
  if (values.ok()) return values;
  if (dtype == DT_STRING) return ParseTensorLiteral(text, dtype);
  if (text.find(',') != std::string_view::npos) return values;
  return ParseSeparatedNumbers(text.substr(1, text.size() - 2), dtype, style);
}

bool IsBracketed(std::string_view text) { return text.starts_with('[') && text.ends_with(']'); }

bool HoldsList(const TableCell& cell, DataType dtype, bool expects_list) {
  if (cell.kind == CellKind::kJson) return cell.text.starts_with('[');
  return (dtype != DT_STRING || expects_list) && IsBracketed(WithoutSpaces(cell.text));
}

}  // namespace

bool IsMissing(const TableCell& cell, DataType dtype) {
  if (cell.kind == CellKind::kJson) {
    return cell.text == "null" || (dtype != DT_STRING && cell.text == "\"\"");
  }
  if (cell.kind != CellKind::kTyped) return cell.kind == CellKind::kAbsent;
  const std::string_view text = WithoutSpaces(cell.text);
  return text.empty() ||
         (dtype != DT_STRING && !absl::ascii_isdigit(text.front()) && MarksMissingNumber(text));
}

Status StoreCell(const TableCell& cell, NumberStyle style, Tensor& tensor, int64_t index) {
  const DataType dtype = tensor.dtype();
  if (cell.kind == CellKind::kTensor || HoldsList(cell, dtype, /*expects_list=*/false)) {
    TF_ASSIGN_OR_RETURN(const Tensor values, ValuesOfCell(cell, dtype, style, false));
    if (values.NumElements() != 1) {
      return errors::InvalidArgument("expected one value, found ", values.NumElements());
    }
    CopyElements(dtype, values.data(),
                 static_cast<char*>(tensor.data()) + index * DataTypeSize(dtype), 1);
    return OkStatus();
  }
  if (cell.kind == CellKind::kTyped) {
    // Text in another encoding would miss the model's vocabulary without an error.
    if (dtype == DT_STRING && FindInvalidUtf8(cell.text) != std::string_view::npos) {
      return errors::InvalidArgument("it is not UTF-8; save the file in that encoding");
    }
    return StoreText(WithoutSpaces(cell.text), style, tensor, index);
  }
  if (cell.kind == CellKind::kJson && cell.text.starts_with('{')) {
    return errors::InvalidArgument("expected a value or a list, found an object");
  }
  if (cell.kind == CellKind::kJson && cell.text.starts_with('"')) {
    TF_ASSIGN_OR_RETURN(const std::string text, ParseJsonString(cell.text));
    return StoreText(text, {}, tensor, index);
  }
  return StoreText(cell.text, {}, tensor, index);
}

StatusOr<Tensor> ValuesOfCell(const TableCell& cell, DataType dtype, NumberStyle style,
                              bool expects_list) {
  if (cell.kind == CellKind::kTensor) return ConvertValues(cell.tensor, dtype);
  if (HoldsList(cell, dtype, expects_list)) {
    return ParseList(WithoutSpaces(cell.text), dtype, style);
  }
  if (expects_list && dtype != DT_STRING && cell.kind != CellKind::kJson) {
    return ParseSeparatedNumbers(cell.text, dtype, style);
  }
  TF_ASSIGN_OR_RETURN(Tensor value, Tensor::Allocate(dtype, {}));
  TF_RETURN_IF_ERROR(StoreCell(cell, style, value, 0));
  return value;
}

std::string TextOfCell(const TableCell& cell) {
  if (cell.kind == CellKind::kJson) {
    if (cell.text.starts_with('"')) return ParseJsonString(cell.text).value_or(cell.text);
    return cell.text == "null" ? "" : cell.text;
  }
  if (cell.kind != CellKind::kTensor) return cell.text;
  if (cell.tensor.dims() == 0) {
    if (cell.tensor.dtype() != DT_STRING) return NumberText(cell.tensor, 0);
    const tstring& text = *cell.tensor.data<tstring>();
    if (FindInvalidUtf8(text) == tstring::npos) return text;
  }
  std::string json;
  AppendJsonOfCell(cell, &json);
  return json;
}

void AppendJsonOfCell(const TableCell& cell, std::string* out) {
  if (cell.kind == CellKind::kAbsent) {
    *out += "null";
  } else if (cell.kind == CellKind::kJson) {
    *out += cell.text;
  } else if (cell.kind == CellKind::kTensor) {
    *out += EncodeJsonTensor(cell.tensor);
    out->pop_back();  // Its line break.
  } else {
    AppendJsonString(cell.text, out);
  }
}

}  // namespace graphrun
