// TensorFlow's releases, and which of them may have written a graph.
#ifndef GRAPHRUN_RUNTIME_RELEASES_RELEASE_H_
#define GRAPHRUN_RUNTIME_RELEASES_RELEASE_H_

#include <compare>
#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// Its patches count as the same release.
struct Release {
  auto operator<=>(const Release&) const = default;  // NOLINT(modernize-use-nullptr)

  int major = 0;
  int minor = 0;
};

// The releases whose answers are known. An earlier one counts as the first.
inline constexpr Release kFirstRelease = {1, 0};
inline constexpr Release kLatestRelease = {2, 22};

// From `first` to `last`, both included.
struct Releases {
  bool Overlaps(const Releases& other) const { return first <= other.last && other.first <= last; }
  bool Covers(const Releases& other) const { return first <= other.first && other.last <= last; }

  // "1.14", or "1.6 to 1.10".
  std::string DebugString() const;

  Release first = kFirstRelease;
  Release last = kLatestRelease;
};

// Reads "1.14", "v2.4.3" or "2.5.0-rc1".
StatusOr<Release> ParseRelease(std::string_view text);

// Those that write this GraphDef version; for that of a nightly build, the two around it. For 0,
// which says nothing, all.
Releases ReleasesOfProducer(int producer);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_RELEASES_RELEASE_H_
