#include "runtime/io/typed_number.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "runtime/io/escape.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

// As in -12,345,678.
bool HasGroupsOfThousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t first = text.find(mark);
  if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i % 4 == first ? text[i] != mark : !absl::ascii_isdigit(text[i])) return false;
  }
  return true;
}

std::optional<Number> ParseWithMarks(std::string_view text, char decimal, char group) {
  const std::string_view whole = text.substr(0, text.find(decimal));
  std::string plain(whole);
  if (std::erase(plain, group) > 0 && !HasGroupsOfThousands(whole, group)) return std::nullopt;
  if (whole.size() < text.size()) StrAppend(&plain, ".", text.substr(whole.size() + 1));
  return ParseNumberLiteral(plain);
}

std::optional<Number> WithDecimalPoint(std::string_view text) {
  if (text == "TRUE" || text == "FALSE") return text == "TRUE" ? 1 : 0;
  return ParseWithMarks(text, '.', ',');
}

std::optional<Number> WithDecimalComma(std::string_view text) {
  return ParseWithMarks(text, ',', '.');
}

}  // namespace

std::string_view WithoutSpaces(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

StatusOr<Number> ParseTypedNumber(std::string_view text, NumberStyle style) {
  constexpr size_t kMaxShown = 40;
  const std::optional<Number> with_point = WithDecimalPoint(text);
  const size_t mark = text.find_first_of(".,");
  const std::optional<Number> with_comma =
      mark == std::string_view::npos ? std::nullopt : WithDecimalComma(text);
  if (!with_point && !with_comma) {
    return errors::InvalidArgument(Quoted(text.substr(0, kMaxShown)), " is not a number");
  }
  if (!with_point || !with_comma) return with_point ? *with_point : *with_comma;
  if (text[mark] == ',' && style.comma_is_decimal) return *with_comma;
  if (text[mark] == '.' && !style.point_may_group) return *with_point;
  return errors::InvalidArgument(Quoted(text), " is ambiguous: its ",
                                 text[mark] == ',' ? "comma" : "point",
                                 " could mark decimals or thousands; write it plainly");
}

bool IsTypedNumber(std::string_view text) {
  return WithDecimalPoint(text) || WithDecimalComma(text);
}

char DecimalMarkOf(std::string_view text) {
  const size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return 0;
  const bool reads_with_point = WithDecimalPoint(text).has_value();
  if (reads_with_point == WithDecimalComma(text).has_value()) return 0;
  return reads_with_point ? '.' : ',';
}

bool MarksMissingNumber(std::string_view text) {
  static constexpr std::string_view kMarks[] = {"NA",   "N/A",  "<NA>",    "None",    "null",
                                                "NULL", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!"};
  return std::ranges::count(kMarks, text) > 0;
}

}  // namespace graphrun
