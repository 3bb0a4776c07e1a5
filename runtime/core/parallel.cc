#include "runtime/core/parallel.h"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/fixed_array.h"
#include "runtime/core/machine.h"
#include "runtime/core/process_threads.h"
#include "runtime/core/team.h"

namespace graphrun {
namespace {

constexpr int kNoThreadCount = 0;
constexpr int kNoWorker = -1;

thread_local int thread_count = kNoThreadCount;
thread_local int this_worker = kNoWorker;
thread_local Team* this_team = nullptr;

// The tasks of one call of RunTasks, in a share for each worker.
class TaskShares {
 public:
  TaskShares(int64_t count, int workers, absl::FunctionRef<void(int64_t, int)> work)
      : shares_(workers), work_(work) {
    for (int worker = 0; worker < workers; ++worker) {
      const Interval tasks = PieceOf(count, workers, worker);
      shares_[worker].next.store(tasks.begin, std::memory_order_relaxed);
      shares_[worker].end = tasks.end;
    }
  }

  // Returns when no task is left to begin.
  void Work(int worker) {
    for (size_t step = 0; step < shares_.size(); ++step) {
      Share& share = shares_[(worker + step) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
        if (task < share.end) Perform(task, worker);
      }
    }
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  void Perform(int64_t task, int worker) {
    try {
      work_(task, worker);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  absl::FixedArray<Share, 32> shares_;
  absl::FunctionRef<void(int64_t, int)> work_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

int DefaultThreadCount() {
  // Job schedulers tell a program its share of a machine by it. A list starts with the outer count.
  const char* const variable = std::getenv("OMP_NUM_THREADS");
  const int64_t asked = variable != nullptr ? std::strtoll(variable, nullptr, 10) : 0;
  const int cores = std::min(MachineCores(), kMaxThreadCount);
  return asked > 0 && asked < cores ? static_cast<int>(asked) : cores;
}

int ThreadCount() { return this_worker != kNoWorker ? 1 : std::max(thread_count, 1); }

int ThreadIndex() { return std::max(this_worker, 0); }

ScopedThreadCount::ScopedThreadCount(int count)
    : previous_(std::exchange(thread_count, std::clamp(count, 1, kMaxThreadCount))) {}

ScopedThreadCount::~ScopedThreadCount() {
  thread_count = previous_;
  if (previous_ == kNoThreadCount) StopSharingWork();
}

bool IsWorthSharing(double cycles) {
  // Handing work to spinning threads, and hearing back from them, takes a few thousand cycles.
  constexpr double kMinimumCycles = 12'000;
  return cycles >= kMinimumCycles;
}

int WorkersFor(double cycles) { return IsWorthSharing(cycles) ? ThreadCount() : 1; }

void RunTasks(int64_t count, int workers, absl::FunctionRef<void(int64_t, int)> work) {
  workers = static_cast<int>(std::min<int64_t>({count, workers, ThreadCount()}));
  if (workers <= 1) {
    for (int64_t task = 0; task < count; ++task) work(task, 0);
    return;
  }
  TaskShares shares(count, workers, work);
  const auto take_tasks = [&shares](int worker) {
    const int outer_worker = std::exchange(this_worker, worker);
    shares.Work(worker);
    this_worker = outer_worker;
  };
  this_team != nullptr ? this_team->Share(workers, take_tasks) : ShareWork(workers, take_tasks);
  shares.RethrowFailure();
}

bool MayRunSideBySide() { return ThreadCount() > 1 && this_team == nullptr; }

void RunSideBySide(int64_t count, absl::FunctionRef<void(int64_t, int)> work) {
  if (!MayRunSideBySide()) return RunTasks(count, 1, work);
  const int threads = ThreadCount();
  Team team(threads, count);
  const auto run_task = [&](int64_t task, int worker) {
    const absl::Cleanup finish = [&team] { team.FinishTask(); };
    work(task, worker);
  };
  TaskShares shares(count, threads, run_task);
  ShareWork(threads, [&](int worker) {
    const int outer_count = std::exchange(thread_count, threads);
    this_team = &team;
    shares.Work(worker);
    team.Help(worker);
    this_team = nullptr;
    thread_count = outer_count;
  });
  shares.RethrowFailure();
}

void ParallelFor(int64_t count, double cycles_per_item,
                 absl::FunctionRef<void(int64_t, int64_t)> work) {
  if (count <= 0) return;
  const int workers = WorkersFor(static_cast<double>(count) * cycles_per_item);
  const int64_t ranges = std::min<int64_t>(count, workers);
  if (ranges == 1) return work(0, count);
  RunTasks(ranges, workers, [&](int64_t index, int /*worker*/) {
    const Interval range = PieceOf(count, ranges, index);
    work(range.begin, range.end);
  });
}

}  // namespace graphrun
