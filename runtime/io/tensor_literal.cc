#include "runtime/io/tensor_literal.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "runtime/io/escape.h"
#include "runtime/io/literal_scanner.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

// Each numeric kind can hold the values of those before it.
enum class Kind { kBool, kInt32, kInt64, kFloat, kComplex, kString };
constexpr DataType kDefaultTypes[] = {DT_BOOL,  DT_INT32,     DT_INT64,
                                      DT_FLOAT, DT_COMPLEX64, DT_STRING};

struct Element {
  Kind kind;
  std::string text;  // A string's bytes, or a number as it was typed.
  Number number;
};

template <typename T>
std::optional<T> ParseWhole(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

// `word` is "2" or "1+2", from "2j" or "1+2j".
std::optional<Number> ParseComplex(std::string_view word) {
  if (const auto imaginary = ParseWhole<double>(word)) return Number(0, *imaginary);
  for (size_t sign = 1; sign < word.size(); ++sign) {
    if (word[sign] != '+' && word[sign] != '-') continue;
    const auto real = ParseWhole<double>(word.substr(0, sign));
    const auto imaginary = ParseWhole<double>(word.substr(sign));
    if (real && imaginary) return Number(*real, *imaginary);
  }
  return std::nullopt;
}

std::optional<Element> ParseNumber(std::string_view word) {
  const auto element = [word](Kind kind, Number number) {
    return Element{kind, std::string(word), number};
  };
  if (word == "true" || word == "True") return element(Kind::kBool, 1);
  if (word == "false" || word == "False") return element(Kind::kBool, 0);
  if (word == "-0") return element(Kind::kInt32, -0.0);
  if (const auto value = ParseWhole<int32>(word)) return element(Kind::kInt32, *value);
  if (const auto value = ParseWhole<int64>(word)) return element(Kind::kInt64, *value);
  if (const auto value = ParseWhole<uint64>(word)) return element(Kind::kInt64, *value);
  if (const auto value = ParseWhole<double>(word)) return element(Kind::kFloat, *value);
  if (!word.ends_with('j')) return std::nullopt;
  word.remove_suffix(1);
  if (const auto value = ParseComplex(word)) return element(Kind::kComplex, *value);
  return std::nullopt;
}

class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : scanner_(text) {}

  Status Parse() {
    TF_RETURN_IF_ERROR(ParseValue(0));
    return scanner_.AtEnd() ? OkStatus() : scanner_.Expected("nothing more");
  }

  TensorShape shape() const { return TensorShape(sizes_); }
  const std::vector<Element>& elements() const { return elements_; }

 private:
  Status ParseValue(size_t depth) {
    if (!scanner_.At('[')) {
      if (depth != sizes_.size()) return scanner_.Expected("a list like the others");
      return ParseElement();
    }
    if (depth == sizes_.size()) {
      if (!elements_.empty()) return scanner_.Expected("a single value like the others");
      if (depth == kMaxRank) return scanner_.Expected("no deeper nesting");
      sizes_.push_back(kUnknownDim);
    }
    return ParseList(depth);
  }

  Status ParseList(size_t depth) {
    TF_RETURN_IF_ERROR(scanner_.Expect('['));
    int64_t count = 0;
    while (!scanner_.Accept(']')) {
      TF_RETURN_IF_ERROR(ParseValue(depth + 1));
      ++count;
      if (!scanner_.Accept(',') && !scanner_.At(']')) return scanner_.Expected("',' or ']'");
    }
    if (sizes_[depth] != kUnknownDim && sizes_[depth] != count) {
      return errors::InvalidArgument("the lists along axis ", depth, " differ in length, ",
                                     sizes_[depth], " and ", count);
    }
    sizes_[depth] = count;
    return OkStatus();
  }

  Status ParseElement() {
    if (scanner_.AtString()) {
      TF_ASSIGN_OR_RETURN(std::string bytes, scanner_.TakeString());
      elements_.push_back({Kind::kString, std::move(bytes)});
      return OkStatus();
    }
    const LiteralScanner start = scanner_;
    std::optional<Element> element = ParseNumber(scanner_.TakeWord());
    if (!element) return start.Expected("a number, true, false or a quoted string");
    elements_.push_back(*std::move(element));
    return OkStatus();
  }

  LiteralScanner scanner_;
  Dims sizes_;
  std::vector<Element> elements_;
};

DataType DefaultType(const std::vector<Element>& elements) {
  if (elements.empty()) return DT_FLOAT;
  const Kind widest = std::ranges::max_element(elements, {}, &Element::kind)->kind;
  return kDefaultTypes[static_cast<int>(widest)];
}

Status Store(const Element& element, Tensor& tensor, int64_t index) {
  const bool is_string = element.kind == Kind::kString;
  if (tensor.dtype() == DT_STRING) {
    if (!is_string) return errors::InvalidArgument("a string needs quotes: ", Quoted(element.text));
    tensor.data<tstring>()[index] = element.text;
  } else if (is_string || !SetNumber(tensor, index, element.number)) {
    return errors::InvalidArgument("the value ", is_string ? Quoted(element.text) : element.text,
                                   " does not fit ", DataTypePythonName(tensor.dtype()));
  }
  return OkStatus();
}

}  // namespace

StatusOr<Tensor> ParseTensorLiteral(std::string_view text, DataType dtype) {
  LiteralParser parser(text);
  TF_RETURN_IF_ERROR(parser.Parse());
  if (dtype == DT_INVALID) dtype = DefaultType(parser.elements());
  if (dtype != DT_STRING && !HoldsNumbers(dtype)) {
    return errors::InvalidArgument("there are no literals of type ", DataTypePythonName(dtype));
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(dtype, parser.shape()));
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    TF_RETURN_IF_ERROR(Store(parser.elements()[i], tensor, i));
  }
  return tensor;
}

std::optional<Number> ParseNumberLiteral(std::string_view text) {
  const std::optional<Element> element = ParseNumber(text);
  return element ? std::optional(element->number) : std::nullopt;
}

bool LooksLikeTensorLiteral(std::string_view text) {
  const LiteralScanner scanner(text);
  return scanner.At('[') || scanner.AtString() || ParseNumber(text).has_value();
}

StatusOr<PartialTensorShape> ParseShapeLiteral(std::string_view text) {
  LiteralScanner scanner(text);
  const bool has_brackets = scanner.Accept('[');
  Dims sizes;
  while (!scanner.AtEnd() && !scanner.At(']')) {
    const LiteralScanner start = scanner;
    const std::string_view word = scanner.Accept('?') ? "None" : scanner.TakeWord();
    const std::optional<int64> size = word == "None" ? kUnknownDim : ParseWhole<int64>(word);
    if (!size || *size < kUnknownDim) return start.Expected("a size or '?'");
    if (sizes.size() == kMaxRank) return start.Expected("no more sizes");
    sizes.push_back(*size);
    if (!scanner.Accept(',')) break;
  }
  if (has_brackets) TF_RETURN_IF_ERROR(scanner.Expect(']'));
  if (!scanner.AtEnd()) return scanner.Expected("','");
  return PartialTensorShape(sizes);
}

}  // namespace graphrun
