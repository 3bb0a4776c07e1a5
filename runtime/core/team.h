// Threads that each run tasks of their own, and then help with the parallel work within the tasks
// of the others. No thread from outside joins in, so together they keep to their number.
#ifndef GRAPHRUN_RUNTIME_CORE_TEAM_H_
#define GRAPHRUN_RUNTIME_CORE_TEAM_H_

#include <atomic>
#include <cstdint>

#include "absl/container/fixed_array.h"
#include "absl/functional/function_ref.h"
#include "runtime/core/seat.h"

namespace graphrun {

// Thread-safe.
class Team {
 public:
  Team(int members, int64_t tasks) : seats_(members), tasks_left_(tasks) {}

  void FinishTask() { tasks_left_.fetch_sub(1, std::memory_order_relaxed); }

  // Takes offers until all tasks are finished, or until none has come for a while.
  void Help(int member);

  // As Crew::Share, among the members that are helping.
  void Share(int workers, absl::FunctionRef<void(int worker)> work);

 private:
  struct Offer {
    const absl::FunctionRef<void(int)>* work;
    int worker;
    Seat<Offer>* seat;
  };

  absl::FixedArray<Seat<Offer>, 32> seats_;
  alignas(64) std::atomic<int64_t> tasks_left_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TEAM_H_
