#include "runtime/io/rows/column_names.h"

#include <unicase.h>
#include <unistr.h>

#include <charconv>

#include "absl/strings/ascii.h"

namespace graphrun {

std::string FoldedName(std::string_view name) {
  constexpr ucs4_t kNoBreakSpace = 0xa0;
  std::string folded;
  bool follows_space = false;
  while (!name.empty()) {
    ucs4_t code = 0;
    name.remove_prefix(
        u8_mbtouc(&code, reinterpret_cast<const uint8_t*>(name.data()), name.size()));
    if (code == kNoBreakSpace || (code < 0x80 && absl::ascii_isspace(code))) {
      follows_space = true;
      continue;
    }
    if (follows_space && !folded.empty()) folded += '_';
    follows_space = false;
    uint8_t units[4];
    folded.append(units, units + u8_uctomb(units, uc_tolower(code), sizeof(units)));
  }
  return folded;
}

std::optional<int64_t> NumberAfterStem(std::string_view name, std::string_view stem) {
  if (!name.starts_with(stem)) return std::nullopt;
  name.remove_prefix(stem.size());
  if (name.starts_with('[') && name.ends_with(']')) {
    name = name.substr(1, name.size() - 2);
  } else if (name.starts_with('_') || name.starts_with('.')) {
    name.remove_prefix(1);
  }
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return std::nullopt;
  return number;
}

}  // namespace graphrun
