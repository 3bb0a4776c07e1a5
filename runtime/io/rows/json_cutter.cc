#include "runtime/io/rows/json_cutter.h"

#include "absl/strings/ascii.h"
#include "runtime/core/limits.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

// Each Take method returns false, and stays at the fault, if the text is not what it takes.
class JsonCutter {
 public:
  using Visit = absl::FunctionRef<void(std::string_view, std::string_view)>;

  JsonCutter(std::string_view text, Visit visit) : rest_(text), visit_(visit) {}

  std::string_view rest() const { return rest_; }

  bool TakeAll() {
    if (!TakeValue(0)) return false;
    SkipSpaces();
    return rest_.empty();
  }

 private:
  bool TakeValue(int depth) {
    SkipSpaces();
    if (rest_.starts_with('"')) return TakeString();
    if (depth < kMaxRank && Take("[")) return TakeItems("]", [&] { return TakeValue(depth + 1); });
    if (depth < kMaxRank && Take("{")) return TakeItems("}", [&] { return TakeMember(depth + 1); });
    return Take("true") || Take("false") || Take("null") || Take("NaN") || TakeNumber();
  }

  bool TakeItems(std::string_view end, absl::FunctionRef<bool()> take_item) {
    SkipSpaces();
    if (Take(end)) return true;
    do {
      SkipSpaces();
      if (!take_item()) return false;
      SkipSpaces();
    } while (Take(","));
    return Take(end);
  }

  bool TakeMember(int depth) {
    const char* const key_start = rest_.data();
    if (!TakeString()) return false;
    const std::string_view key(key_start, rest_.data());
    SkipSpaces();
    if (!Take(":")) return false;
    SkipSpaces();
    const char* const value_start = rest_.data();
    if (!TakeValue(depth)) return false;
    if (depth == 1) visit_(key, {value_start, rest_.data()});
    return true;
  }

  bool TakeString() {
    if (!Take("\"")) return false;
    while (!rest_.empty() && static_cast<unsigned char>(rest_.front()) >= ' ') {
      const char c = rest_.front();
      rest_.remove_prefix(1);
      if (c == '"') return true;
      if (c == '\\' && !TakeEscape()) return false;
    }
    return false;
  }

  bool TakeEscape() {
    if (!Take("u")) return TakeOneOf("\"\\/bfnrt");
    for (int digit = 0; digit < 4; ++digit) {
      if (!TakeOneOf("0123456789abcdefABCDEF")) return false;
    }
    return true;
  }

  bool TakeNumber() {
    Take("-");
    if (Take("Infinity")) return true;
    if (!Take("0") && !TakeDigits()) return false;
    if (Take(".") && !TakeDigits()) return false;
    if (!TakeOneOf("eE")) return true;
    TakeOneOf("+-");
    return TakeDigits();
  }

  bool TakeDigits() {
    const size_t before = rest_.size();
    while (!rest_.empty() && absl::ascii_isdigit(rest_.front())) rest_.remove_prefix(1);
    return rest_.size() < before;
  }

  bool TakeOneOf(std::string_view characters) {
    if (rest_.empty() || characters.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool Take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void SkipSpaces() {
    while (Take(" ") || Take("\t") || Take("\n") || Take("\r")) {
    }
  }

  std::string_view rest_;
  Visit visit_;
};

}  // namespace

Status CutJson(std::string_view text,
               absl::FunctionRef<void(std::string_view key, std::string_view value)> visit) {
  if (FindInvalidUtf8(text) != std::string_view::npos) {
    return errors::InvalidArgument("it is not UTF-8; save the file in that encoding");
  }
  JsonCutter cutter(text, visit);
  if (cutter.TakeAll()) return OkStatus();
  if (cutter.rest().empty()) return errors::InvalidArgument("it is not JSON: it ends too soon");
  return errors::InvalidArgument("it is not JSON from byte ",
                                 text.size() - cutter.rest().size() + 1, " on");
}

}  // namespace graphrun
