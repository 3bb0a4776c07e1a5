// Parallelism inside a kernel, on the one pool of the process.
//
// How work is cut up depends on ThreadCount() alone. The caller does whatever no helper takes, so
// a result is the same however few threads turn up, and no piece of work may wait for another.
#ifndef GRAPHRUN_RUNTIME_CORE_PARALLEL_H_
#define GRAPHRUN_RUNTIME_CORE_PARALLEL_H_

#include <algorithm>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "runtime/core/thread_pool.h"

namespace graphrun {

// For a session that is given no count: the cores that the process has, or OMP_NUM_THREADS if that
// is fewer.
int DefaultThreadCount();

// The most threads that parallel work started by the calling thread will use. It is 1 outside a
// ScopedThreadCount, and within parallel work.
int ThreadCount();

// Which of its workers is running a piece of parallel work, from 0. Outside any, it is 0.
int ThreadIndex();

// Sets ThreadCount() for the calling thread while it lives. With 1, no thread is ever created.
class ScopedThreadCount {
 public:
  explicit ScopedThreadCount(int count);
  ScopedThreadCount(const ScopedThreadCount&) = delete;
  ScopedThreadCount& operator=(const ScopedThreadCount&) = delete;
  ~ScopedThreadCount();

 private:
  int previous_;
};

struct Interval {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

// One of `pieces` nearly equal pieces of [0, total), which start at multiples of `unit`.
inline Interval PieceOf(int64_t total, int64_t pieces, int64_t index, int64_t unit = 1) {
  if (pieces == 1) return {0, total};
  const int64_t units = total / unit + (total % unit > 0 ? 1 : 0);
  const auto start = [&](int64_t i) { return units / pieces * i + std::min(i, units % pieces); };
  return {start(index) * unit, std::min(total, start(index + 1) * unit)};
}

// Whether work of about this many CPU cycles repays handing it to other threads.
bool IsWorthSharing(double cycles);

// The threads that are worth using for such work.
int WorkersFor(double cycles);

// Enough to even out cores of unequal speed.
inline constexpr int64_t kTasksPerWorker = 4;

// Calls `work(task, worker)` for each task in [0, count), with `worker` below `workers`, and waits
// for them. Calls with the same worker never overlap. Each worker starts on its own share of
// consecutive tasks, whose data the step before is likely to have left in its cache, and then helps
// the others with theirs. An exception from `work` is rethrown here.
void RunTasks(int64_t count, int workers, absl::FunctionRef<void(int64_t task, int worker)> work);

// As RunTasks, for tasks that start parallel work of their own. Within them ThreadCount() stays
// what it is, so that work is cut up as ever, and threads that have no task left help with it.
void RunSideBySide(int64_t count, absl::FunctionRef<void(int64_t task, int worker)> work);

// Whether RunSideBySide can use other threads, which within its own tasks it cannot.
bool MayRunSideBySide();

// Calls `work(begin, end)` on at most ThreadCount() disjoint ranges that cover [0, count), and
// waits for them. `cycles_per_item` is a rough cost; cheap work runs on the caller alone. An
// exception from `work` is rethrown here.
void ParallelFor(int64_t count, double cycles_per_item,
                 absl::FunctionRef<void(int64_t begin, int64_t end)> work);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_PARALLEL_H_
