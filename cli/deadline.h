// --timeout
#ifndef GRAPHRUN_CLI_DEADLINE_H_
#define GRAPHRUN_CLI_DEADLINE_H_

#include <optional>

#include "runtime/executor/session.h"

namespace graphrun::cli {

// Counts from its construction. A run stops between two kernels; if the process is still inside
// one, or waiting for a pipe, two seconds later, it is ended with the same error and exit status.
// There may be only one at a time.
class Deadline {
 public:
  explicit Deadline(std::optional<double> seconds);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() { Lift(); }

  // Valid while the deadline lives.
  RunOptions run_options() const { return {cancellation_ ? &*cancellation_ : nullptr}; }

  // DEADLINE_EXCEEDED once the time is up.
  Status Check() const { return cancellation_ ? cancellation_->Check() : OkStatus(); }

  // The process is ended only this much later than it would be, or than now if the time is up.
  // Replaces any earlier extension.
  void Extend(std::chrono::duration<double> time);

  // The work is done, so the process may take its time to deliver the results.
  void Lift();

 private:
  std::optional<Cancellation> cancellation_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_ = 0;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_DEADLINE_H_
