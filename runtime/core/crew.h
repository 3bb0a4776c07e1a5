// Hands work to the threads of a pool within a fraction of a microsecond.
//
// Waking a thread takes longer than many kernels run. So a helper, once woken, takes a seat and
// spins there for the next offer of work, and returns to its pool only after a while without one.
// An offer that is not taken in time is withdrawn: a caller waits only for helpers that have begun.
#ifndef GRAPHRUN_RUNTIME_CORE_CREW_H_
#define GRAPHRUN_RUNTIME_CORE_CREW_H_

#include <array>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "runtime/core/core_budget.h"
#include "runtime/core/seat.h"
#include "runtime/core/thread_pool.h"

namespace graphrun {

// Thread-safe. It must be owned by a shared pointer, and be used with one pool only.
class Crew : public std::enable_shared_from_this<Crew> {
 public:
  // A caller takes a core from its first shared work to the end of its run.
  void AddCaller() { ++callers_; }
  void RemoveCaller() { --callers_; }

  // Calls `work(0)`, and `work(worker)` on each helper that turns up meanwhile, with a different
  // `worker` below `workers` and in the caller's FloatMode. All callers and helpers together keep
  // to `cores`. `work` must not throw.
  void Share(ThreadPool& pool, int cores, int workers, absl::FunctionRef<void(int worker)> work);

 private:
  struct Offer;

  bool Propose(ThreadPool& pool, const Offer& offer);
  void Conclude(const Offer& offer);

  // The helper's side.
  void Serve(int seat);
  const Offer* AwaitOffer(int seat, CoreBudget::Clock::time_point idle_since);

  std::array<Seat<Offer>, kMaxThreadCount> seats_;
  std::atomic<int> open_seats_ = 0;
  std::atomic<int> sleeping_callers_ = 0;
  CoreBudget budget_;
  alignas(64) std::atomic<int> callers_ = 0;
  std::mutex mutex_;
  std::condition_variable work_done_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_CREW_H_
