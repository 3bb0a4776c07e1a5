#include "runtime/core/core_budget.h"

#include "runtime/core/machine.h"

namespace graphrun {

void CoreBudget::Watch(Clock::time_point now, int wanted) {
  static thread_local Clock::time_point watched_since;
  static thread_local std::chrono::nanoseconds waited_before;
  if (now - watched_since < kPeriod) return;
  const std::chrono::nanoseconds waited = TimeSpentWaitingForCore();
  if (watched_since != Clock::time_point()) {
    Report(watched_since, now, waited - waited_before, wanted);
  }
  watched_since = now;
  waited_before = waited;
}

void CoreBudget::Report(Clock::time_point begin, Clock::time_point end, Clock::duration waited,
                        int wanted) {
  // A failed trial slows down a period or two, which must be little beside the longest pause.
  constexpr Clock::duration kLongestPause = 32 * kPeriod;
  constexpr Clock::duration kTrial = 10 * kPeriod;
  const std::lock_guard lock(mutex_);
  if (begin < changed_) return;  // It tells of another budget.
  const int threads = Threads(wanted);
  // A thread that shares its core with one other waits half of the time.
  if (3 * waited > end - begin) {
    pause_ = begin < trial_ends_ ? std::min(2 * pause_, kLongestPause) : kPeriod;
    next_trial_ = end + pause_;
    trial_ends_ = next_trial_ + kTrial;
    limit_ = std::max(1, threads * 3 / 4);
    changed_ = end;
  } else if (threads < wanted && end >= next_trial_) {
    const int raised = threads + std::max(1, threads / 4);
    next_trial_ = end + 3 * kPeriod;  // By then every thread has reported on this one.
    trial_ends_ = end + kTrial;
    limit_ = raised < wanted ? raised : kUnlimited;
    changed_ = end;
  }
}

}  // namespace graphrun
