#include "runtime/io/literal_scanner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"

namespace graphrun {

LiteralScanner::LiteralScanner(std::string_view text) : size_(text.size()), rest_(text) {
  Advance(0);
}

bool LiteralScanner::Accept(char symbol) {
  if (!At(symbol)) return false;
  Advance(1);
  return true;
}

Status LiteralScanner::Expect(char symbol) {
  return Accept(symbol) ? OkStatus() : Expected(std::string{'\'', symbol, '\''});
}

std::string_view LiteralScanner::TakeWord() {
  const auto end = std::find_if_not(rest_.begin(), rest_.end(), [](char c) {
    return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.';
  });
  const std::string_view word(rest_.begin(), end);
  Advance(word.size());
  return word;
}

StatusOr<std::string> LiteralScanner::TakeString() {
  if (!AtString()) return Expected("a quoted string");
  size_t end = 1;
  while (end < rest_.size() && rest_[end] != rest_.front()) end += rest_[end] == '\\' ? 2 : 1;
  if (end >= rest_.size()) return Expected("a closing quote for the string");

  // As in Python, \x takes two digits. C would take every digit that follows.
  std::string value;
  for (std::string_view body = rest_.substr(1, end - 1); !body.empty();) {
    const size_t next = body.starts_with("\\x")    ? 4
                        : body.starts_with("\\\\") ? 2
                                                   : body.find('\\', 1);
    const std::string part(body.substr(0, next));
    std::string bytes;
    if (!absl::CUnescape(part, &bytes)) return Expected("valid escapes in the string");
    value += bytes;
    body.remove_prefix(part.size());
  }
  Advance(end + 1);
  return value;
}

Status LiteralScanner::Expected(std::string_view what) const {
  if (AtEnd()) return errors::InvalidArgument("expected ", what, " at the end");
  return errors::InvalidArgument("expected ", what, " at column ", size_ - rest_.size() + 1);
}

void LiteralScanner::Advance(size_t count) {
  rest_.remove_prefix(count);
  while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
}

}  // namespace graphrun
