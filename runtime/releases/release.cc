#include "runtime/releases/release.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "runtime/registry/node_info.h"

namespace graphrun {
namespace {

constexpr Release kLastOfFirstSeries = {1, 15};

struct Producer {
  int version;
  Releases releases;
};

// By version: 2.0 was branched before 1.15. No known answer changed between 2.6 and the latest.
constexpr Producer kProducers[] = {
    {21, {{1, 0}, {1, 1}}},   {22, {{1, 2}, {1, 2}}},
    {24, {{1, 3}, {1, 5}}},   {26, {{1, 6}, {1, 10}}},
    {27, {{1, 11}, {1, 13}}}, {38, {{1, 14}, {1, 14}}},
    {119, {{2, 0}, {2, 0}}},  {134, {{1, 15}, {1, 15}}},
    {175, {{2, 1}, {2, 2}}},  {440, {{2, 3}, {2, 3}}},
    {561, {{2, 4}, {2, 4}}},  {716, {{2, 5}, {2, 5}}},
    {808, {{2, 6}, {2, 6}}},  {kGraphDefVersion, {kLatestRelease, kLatestRelease}}};

std::string ReleaseName(Release release) { return StrCat(release.major, ".", release.minor); }

}  // namespace

std::string Releases::DebugString() const {
  return first == last ? ReleaseName(first) : StrCat(ReleaseName(first), " to ", ReleaseName(last));
}

StatusOr<Release> ParseRelease(std::string_view text) {
  const bool has_letter = text.starts_with('v') || text.starts_with('V');
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(text.substr(has_letter ? 1 : 0)), absl::MaxSplits('.', 2));
  Release release;
  const bool is_read = parts.size() > 1 && absl::SimpleAtoi(parts[0], &release.major) &&
                       absl::SimpleAtoi(parts[1], &release.minor);
  const bool exists = release.major >= 0 && release.minor >= 0 &&
                      release <= (release.major < 2 ? kLastOfFirstSeries : kLatestRelease);
  if (is_read && exists) return std::max(release, kFirstRelease);
  return errors::InvalidArgument(
      "expected a release of TensorFlow, up to ", ReleaseName(kLastOfFirstSeries),
      " or from 2.0 to ", ReleaseName(kLatestRelease), ", or 'producer'; found '", text, "'");
}

Releases ReleasesOfProducer(int producer) {
  if (producer <= 0) return {};
  if (producer < kProducers[0].version) return {kFirstRelease, kFirstRelease};
  const Producer* const next = std::ranges::lower_bound(
      kProducers, std::min(producer, kGraphDefVersion), {}, &Producer::version);
  if (next->version <= producer) return next->releases;
  const auto [first, last] = std::minmax((next - 1)->releases.last, next->releases.first);
  return {first, last};
}

}  // namespace graphrun
