#include "runtime/executor/fork_pacer.h"

#include <algorithm>
#include <atomic>

namespace graphrun {
namespace {

// A shorter fork does not repay handing a lane over.
constexpr ForkPacer::Time kShortestFork{6};

// Longer steps keep all threads busy by themselves, and side by side they would only take more
// memory.
constexpr ForkPacer::Time kLongestStep{50};

constexpr int kTimedRuns = 2;  // The quicker one counts.
constexpr int kRunsSideBySide = 512;
constexpr int kMaxLosses = 6;  // Beyond the wins. The first runs find cold caches.
constexpr int kMaxRestRuns = 1024;

std::atomic<bool> always_forks = false;

}  // namespace

void SetAlwaysForks(bool always) { always_forks = always; }

ForkPacer::Way ForkPacer::Next() {
  if (always_forks.load(std::memory_order_relaxed)) return Way::kSideBySide;
  if (runs_left_ == 0) {
    way_ = Way::kTimedInOrder;
    runs_left_ = kTimedRuns;
    step_in_order_ = Time::max();
  }
  --runs_left_;
  return way_;
}

void ForkPacer::Report(Time time, int64_t steps) {
  const Time step = time / static_cast<float>(steps);
  if (way_ == Way::kSideBySide) {
    losses_ = std::max(0, losses_ + (step < step_in_order_ ? -1 : 1));
    if (losses_ == kMaxLosses) Rest();
    return;
  }
  if (way_ != Way::kTimedInOrder) return;
  step_in_order_ = std::min(step_in_order_, step);
  if (time < kShortestFork) return Rest();
  if (runs_left_ > 0) return;
  if (step_in_order_ > kLongestStep) return Rest();
  way_ = Way::kSideBySide;
  runs_left_ = kRunsSideBySide;
  losses_ = 0;
}

// Sizes and the machine's load change, so it tries again, but ever more rarely.
void ForkPacer::Rest() {
  way_ = Way::kInOrder;
  runs_left_ = rest_runs_;
  rest_runs_ = std::min(2 * rest_runs_, kMaxRestRuns);
}

}  // namespace graphrun
