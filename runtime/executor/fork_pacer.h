// Decides whether the lanes of a fork run side by side, by timing both ways. Results are the same
// either way, to the bit.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_FORK_PACER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_FORK_PACER_H_

#include <chrono>
#include <cstdint>

namespace graphrun {

// Belongs to one thread at a time.
class ForkPacer {
 public:
  enum class Way { kInOrder, kTimedInOrder, kSideBySide };
  using Time = std::chrono::duration<float, std::micro>;

  // How to run the fork now. Any way but kInOrder is followed by Report, unless the run fails.
  Way Next();

  // `steps` includes those of loops and functions.
  void Report(Time time, int64_t steps);

 private:
  void Rest();

  Way way_ = Way::kInOrder;
  int runs_left_ = 1;  // In this way. The very first run also packs weights, so it is not timed.
  int rest_runs_ = 8;
  int losses_ = 0;
  Time step_in_order_{};
};

// For tests: every fork runs side by side where there are threads. It holds for the whole process.
void SetAlwaysForks(bool always);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_FORK_PACER_H_
