#include "runtime/graph/names.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <tuple>

#include "absl/strings/ascii.h"

namespace graphrun {
namespace {

std::string Lowercase(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

std::string_view LastPart(std::string_view name) { return name.substr(name.rfind('/') + 1); }

// The Levenshtein distance, or something above `limit` if it is.
size_t EditDistance(std::string_view a, std::string_view b, size_t limit) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > limit) return limit + 1;
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substituted = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
    if (*std::min_element(row.begin(), row.end()) > limit) return limit + 1;
  }
  return row.back();
}

}  // namespace

bool IsValidNodeName(std::string_view name) {
  bool at_start = true;
  for (const char c : name) {
    const bool may_start = absl::ascii_isalnum(c) || c == '.';
    const bool may_follow = c == '_' || c == '/' || c == '-' || c == '>';
    if (!may_start && (at_start || !may_follow)) return false;
    at_start = c == '>';
  }
  return !at_start;
}

TensorName ParseTensorName(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return {name};
  int index = 0;
  const char* const last = name.data() + name.size();
  const auto [end, error] = std::from_chars(name.data() + colon + 1, last, index);
  if (error != std::errc() || end != last || name[colon + 1] == '-') return {name};
  return {name.substr(0, colon), index};
}

std::vector<std::string_view> SimilarNames(std::string_view name,
                                           absl::Span<const std::string_view> candidates) {
  constexpr size_t kMostSuggestions = 3;
  constexpr size_t kMostTypos = 4;
  // A file's signatures name tensors too, and comparing two names takes the product of their
  // lengths.
  constexpr size_t kLongestTyped = 512;
  if (name.size() > kLongestTyped) return {};
  const std::string typed = Lowercase(name);
  const size_t limit = std::min(kMostTypos, (typed.size() + 2) / 3);

  // Best are typos, then a wrong or missing scope, then names that contain what was typed.
  std::vector<std::tuple<size_t, size_t, std::string_view>> ranked;
  for (const std::string_view candidate : candidates) {
    const std::string lower = Lowercase(candidate);
    const size_t whole = EditDistance(typed, lower, limit);
    const size_t last = EditDistance(LastPart(typed), LastPart(lower), 1);
    if (whole <= limit) {
      ranked.emplace_back(whole, candidate.size(), candidate);
    } else if (last == 0 || (last == 1 && LastPart(typed).size() > 3)) {
      ranked.emplace_back(kMostTypos + 1 + last, candidate.size(), candidate);
    } else if (typed.size() >= 3 && lower.find(typed) != std::string::npos) {
      ranked.emplace_back(kMostTypos + 3, candidate.size(), candidate);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  std::vector<std::string_view> names;
  for (const auto& entry : ranked) names.push_back(std::get<std::string_view>(entry));
  return names;
}

}  // namespace graphrun
