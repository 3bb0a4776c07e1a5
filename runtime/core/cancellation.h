// Stops runs from outside.
#ifndef GRAPHRUN_RUNTIME_CORE_CANCELLATION_H_
#define GRAPHRUN_RUNTIME_CORE_CANCELLATION_H_

#include <atomic>
#include <chrono>
#include <optional>

#include "runtime/core/status.h"

namespace graphrun {

// Any number of runs may watch one. They stop before their next step, so a kernel that has begun
// finishes first. Thread-safe.
class Cancellation {
 public:
  Cancellation() = default;

  // Also stops the runs once this much time has passed, counted from now.
  explicit Cancellation(std::chrono::duration<double> timeout) : timeout_(timeout) {}

  // Safe in a signal handler.
  void Cancel() { is_cancelled_.store(true, std::memory_order_relaxed); }

  // CANCELLED or DEADLINE_EXCEEDED once it is time to stop.
  Status Check() const;

 private:
  std::atomic<bool> is_cancelled_{false};
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<std::chrono::duration<double>> timeout_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_CANCELLATION_H_
