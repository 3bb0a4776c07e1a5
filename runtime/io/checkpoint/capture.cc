#include "runtime/io/checkpoint/capture.h"

#include <map>
#include <mutex>
#include <random>

namespace graphrun {
namespace {

struct Captures {
  std::mutex mutex;
  std::map<std::string, std::vector<SavedSlice>> by_prefix;
};

Captures& LiveCaptures() {
  static auto* const captures = new Captures;
  return *captures;
}

}  // namespace

CheckpointCapture::CheckpointCapture() {
  std::random_device random;
  prefix_ = StrCat("capture://", random(), "-", random(), "-", random(), "/checkpoint");
  const std::lock_guard lock(LiveCaptures().mutex);
  LiveCaptures().by_prefix.try_emplace(prefix_);
}

CheckpointCapture::~CheckpointCapture() {
  const std::lock_guard lock(LiveCaptures().mutex);
  LiveCaptures().by_prefix.erase(prefix_);
}

std::vector<SavedSlice> CheckpointCapture::TakeSlices() {
  const std::lock_guard lock(LiveCaptures().mutex);
  return std::exchange(LiveCaptures().by_prefix[prefix_], {});
}

bool CheckpointCapture::Offer(std::string_view path, const std::vector<SavedSlice>& slices) {
  const std::lock_guard lock(LiveCaptures().mutex);
  for (auto& [prefix, captured] : LiveCaptures().by_prefix) {
    if (!path.starts_with(prefix)) continue;
    captured.insert(captured.end(), slices.begin(), slices.end());
    return true;
  }
  return false;
}

}  // namespace graphrun
