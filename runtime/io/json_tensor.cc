#include "runtime/io/json_tensor.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

// Gathers the strings of nested lists, in order.
class JsonStrings {
 public:
  explicit JsonStrings(const std::string& name) : name_(name) {}

  Status Add(const nlohmann::json& json, size_t depth) {
    const bool has_member = json.is_object() && json.contains(name_);
    const nlohmann::json& value = has_member ? json.at(name_) : json;
    if (value.is_object()) {
      return errors::InvalidArgument("expected a string, found an object without a member '", name_,
                                     "'");
    }
    if (!value.is_array() && !value.is_string()) {
      return errors::InvalidArgument("expected a string, found ", value.dump());
    }
    if (value.is_string() && depth == sizes_.size()) {
      strings_.push_back(value.get<std::string>());
      return OkStatus();
    }
    if (depth == kMaxRank) return errors::InvalidArgument("the lists are nested too deeply");
    if (depth == sizes_.size() && strings_.empty()) sizes_.push_back(std::ssize(value));
    if (value.is_string() || depth == sizes_.size() || sizes_[depth] != std::ssize(value)) {
      return errors::InvalidArgument("the lists are uneven along axis ", depth);
    }
    for (const nlohmann::json& item : value) TF_RETURN_IF_ERROR(Add(item, depth + 1));
    return OkStatus();
  }

  StatusOr<Tensor> Finish() {
    TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(DT_STRING, TensorShape(sizes_)));
    std::ranges::move(strings_, tensor.data<tstring>());
    return tensor;
  }

 private:
  const std::string& name_;
  Dims sizes_;
  std::vector<tstring> strings_;
};

StatusOr<nlohmann::json> ParseJson(std::string_view text) {
  try {
    StatusOr<nlohmann::json> parsed;
    parsed.emplace(nlohmann::json::parse(text));
    return parsed;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // After a code in brackets.
    return errors::InvalidArgument("not JSON:", message.substr(message.find(']') + 1));
  }
}

StatusOr<Tensor> StackLines(const std::vector<Tensor>& lines) {
  if (lines.empty()) return errors::InvalidArgument("it has no rows");
  if (lines[0].dims() == kMaxRank)
    return errors::InvalidArgument("the lists are nested too deeply");
  TensorShape shape = lines[0].shape();
  shape.InsertDim(0, std::ssize(lines));
  TF_ASSIGN_OR_RETURN(Tensor stacked, Tensor::Allocate(lines[0].dtype(), shape));
  for (int64_t i = 0; i < std::ssize(lines); ++i) {
    if (stacked.dtype() == DT_STRING) {
      std::ranges::copy(lines[i].values<tstring>(),
                        stacked.data<tstring>() + i * lines[i].NumElements());
    } else {
      const std::string_view bytes = lines[i].tensor_data();
      std::ranges::copy(bytes, static_cast<char*>(stacked.data()) + i * bytes.size());
    }
  }
  return stacked;
}

std::string JsonOfNumber(const Tensor& tensor, int64_t index) {
  const std::string text = NumberText(tensor, index);
  if (text.ends_with("nan")) return "\"NaN\"";
  if (text.ends_with("inf")) return text.starts_with('-') ? "\"-Infinity\"" : "\"Infinity\"";
  // Readers take a number without a point for an integer, and -0 for 0.
  const bool needs_point =
      DataTypeIsFloating(tensor.dtype()) && text.find_first_of(".e") == std::string::npos;
  return needs_point ? text + ".0" : text;
}

// `index` counts the lists of this axis, or past the last axis the elements.
void AppendJsonOf(const Tensor& tensor, int axis, int64_t index, std::string* out) {
  if (axis == tensor.dims()) {
    AppendJsonElement(tensor, index, out);
    return;
  }
  *out += '[';
  for (int64_t i = 0; i < tensor.dim_size(axis); ++i) {
    if (i > 0) *out += ", ";
    AppendJsonOf(tensor, axis + 1, index * tensor.dim_size(axis) + i, out);
  }
  *out += ']';
}

}  // namespace

StatusOr<Tensor> ParseJsonTensor(std::string_view text, DataType dtype, const std::string& name) {
  if (dtype != DT_STRING) {
    const std::string literal = absl::StrReplaceAll(
        {text.data(), text.size()},
        {{"\"NaN\"", "nan"}, {"\"Infinity\"", "inf"}, {"\"-Infinity\"", "-inf"}});
    return ParseTensorLiteral(literal, dtype);
  }
  TF_ASSIGN_OR_RETURN(const nlohmann::json json, ParseJson(text));
  JsonStrings strings(name);
  TF_RETURN_IF_ERROR(strings.Add(json, 0));
  return strings.Finish();
}

StatusOr<Tensor> ParseJsonLines(std::string_view text, DataType dtype, const std::string& name) {
  std::vector<Tensor> lines;
  int64_t number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    StatusOr<Tensor> value =
        ParseJsonTensor({line.data(), line.size()}, dtype == DT_INVALID ? DT_FLOAT : dtype, name);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "line ", number));
    if (!lines.empty() && value->shape() != lines[0].shape()) {
      return errors::InvalidArgument("line ", number, " has shape ", value->shape(),
                                     ", but the first has ", lines[0].shape());
    }
    lines.push_back(*std::move(value));
  }
  return StackLines(lines);
}

std::string EncodeJsonTensor(const Tensor& tensor) {
  std::string out;
  AppendJsonOf(tensor, 0, 0, &out);
  out += '\n';
  return out;
}

std::string EncodeJsonLines(const Tensor& tensor) {
  if (tensor.dims() == 0) return EncodeJsonTensor(tensor);
  std::string out;
  for (int64_t i = 0; i < tensor.dim_size(0); ++i) {
    AppendJsonRow(tensor, i, &out);
    out += '\n';
  }
  return out;
}

void AppendJsonRow(const Tensor& tensor, int64_t row, std::string* out) {
  AppendJsonOf(tensor, 1, row, out);
}

void AppendJsonString(std::string_view text, std::string* out) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (FindInvalidUtf8(text) != std::string_view::npos) {
    StrAppend(out, R"({"b64": ")", absl::Base64Escape({text.data(), text.size()}), "\"}");
  } else if (std::ranges::any_of(text, needs_escape)) {
    *out += nlohmann::json(text).dump();
  } else {
    out->append(1, '"').append(text).append(1, '"');
  }
}

void AppendJsonElement(const Tensor& tensor, int64_t index, std::string* out) {
  if (tensor.dtype() == DT_STRING) {
    AppendJsonString(tensor.data<tstring>()[index], out);
  } else {
    *out += JsonOfNumber(tensor, index);
  }
}

StatusOr<std::string> ParseJsonString(std::string_view quoted) {
  if (quoted.find('\\') == std::string_view::npos) {
    return std::string(quoted.substr(1, quoted.size() - 2));
  }
  TF_ASSIGN_OR_RETURN(const nlohmann::json json, ParseJson(quoted));
  return json.get<std::string>();
}

}  // namespace graphrun
