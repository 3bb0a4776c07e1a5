#include "runtime/registry/plain_default.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace graphrun {
namespace {

template <typename Number>
std::optional<Number> PlainNumber(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_octal = digits.size() > 1 && digits[0] == '0' && digits[1] != '.';
  if (digits.empty() || !absl::ascii_isdigit(digits[0]) || is_octal) return std::nullopt;
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<AttrValue> PlainInts(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  std::vector<int64_t> numbers;
  const absl::string_view items(text.data() + 1, text.size() - 2);
  for (const absl::string_view item : absl::StrSplit(items, ", ")) {
    const std::optional<int64_t> number = PlainNumber<int64_t>({item.data(), item.size()});
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<AttrValue> PlainString(std::string_view text) {
  if (text.size() < 2 || (text[0] != '\'' && text[0] != '"') || text.back() != text[0]) {
    return std::nullopt;
  }
  const std::string_view inner = text.substr(1, text.size() - 2);
  if (inner.find_first_of("'\"\\\n") != std::string_view::npos) return std::nullopt;
  return std::string(inner);
}

std::optional<AttrValue> PlainType(std::string_view text) {
  if (!text.starts_with("DT_")) return std::nullopt;
  const std::optional<DataType> dtype =
      DataTypeFromString(absl::AsciiStrToLower(std::string(text.substr(3))));
  if (!dtype || absl::AsciiStrToUpper(DataTypeString(*dtype)) != text.substr(3))
    return std::nullopt;
  return *dtype;
}

}  // namespace

std::optional<AttrValue> ParsePlainDefault(std::string_view text, AttrKind kind, bool is_list) {
  if (is_list) {
    if (text == "[]") return AttrValue();
    return kind == AttrKind::kInt ? PlainInts(text) : std::nullopt;
  }
  if (kind == AttrKind::kString) return PlainString(text);
  if (kind == AttrKind::kType) return PlainType(text);
  if (kind == AttrKind::kInt) return PlainNumber<int64_t>(text);
  if (kind == AttrKind::kBool && (text == "true" || text == "false")) return text == "true";
  if (kind == AttrKind::kShape && text == "{ unknown_rank: true }") return PartialTensorShape();
  if (kind == AttrKind::kShape && text == "{}") return TensorShape();
  if (kind != AttrKind::kFloat) return std::nullopt;
  // The text format rounds twice, by way of a double.
  const std::optional<double> number = PlainNumber<double>(text);
  if (!number || std::abs(*number) > std::numeric_limits<float>::max()) return std::nullopt;
  return static_cast<float>(*number);
}

}  // namespace graphrun
