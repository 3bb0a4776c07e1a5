// How many threads are worth running on a machine that other programs use too.
//
// A helper without a core of its own gains nothing, and holds up the run whenever it is put aside
// in the middle of a task. So threads report the time that they spend waiting for a core. The
// budget shrinks while they wait much, and is raised on trial, less and less often while the trials
// fail.
#ifndef GRAPHRUN_RUNTIME_CORE_CORE_BUDGET_H_
#define GRAPHRUN_RUNTIME_CORE_CORE_BUDGET_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <mutex>

namespace graphrun {

// Thread-safe.
class CoreBudget {
 public:
  using Clock = std::chrono::steady_clock;

  // A thread's report covers at least this long, which is a few of the scheduler's turns.
  static constexpr std::chrono::milliseconds kPeriod{10};

  // How many of `wanted` threads should run: at least 1.
  int Threads(int wanted) const { return std::min(wanted, limit_.load(std::memory_order_relaxed)); }

  // Reports on the calling thread, if a period has passed since it last did. Otherwise it is cheap.
  void Watch(Clock::time_point now, int wanted);

  // Between `begin` and `end`, some thread was ready to run but had no core for `waited`.
  void Report(Clock::time_point begin, Clock::time_point end, Clock::duration waited, int wanted);

 private:
  static constexpr int kUnlimited = std::numeric_limits<int>::max();

  std::atomic<int> limit_ = kUnlimited;
  std::mutex mutex_;
  Clock::time_point changed_;
  Clock::time_point next_trial_;
  Clock::time_point trial_ends_;
  Clock::duration pause_ = kPeriod;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_CORE_BUDGET_H_
