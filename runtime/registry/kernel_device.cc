#include "runtime/registry/kernel_device.h"

#include <algorithm>
#include <map>
#include <mutex>

#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

#include "runtime/core/parallel.h"
#include "runtime/core/task_group.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class EigenPool final : public Eigen::ThreadPoolInterface {
 public:
  explicit EigenPool(int threads) : threads_(threads) {}

  void Schedule(std::function<void()> work) override { ScheduleTask(std::move(work)); }
  int NumThreads() const override { return threads_; }
  int CurrentThreadId() const override { return IsInTask() ? ThreadIndex() : -1; }

 private:
  int threads_;
};

struct CpuDevice {
  explicit CpuDevice(int threads)
      : pool(threads), eigen(&pool, threads), workers(&pool), base({threads, &workers}, &eigen) {}

  EigenPool pool;
  Eigen::ThreadPoolDevice eigen;
  WorkerThreads workers;
  DeviceBase base;
};

// A device holds nothing but a number of threads, so sessions share them.
DeviceBase* DeviceOfThisThread() {
  static std::mutex mutex;
  static auto* const devices = new std::map<int, CpuDevice>;
  const int threads = ThreadCount();
  const std::lock_guard lock(mutex);
  return &devices->try_emplace(threads, threads).first->second.base;
}

}  // namespace

int WorkerThreads::NumThreads() const { return pool_->NumThreads(); }

int WorkerThreads::CurrentThreadId() const { return pool_->CurrentThreadId(); }

void WorkerThreads::ParallelFor(int64_t count, int64_t cycles_per_item,
                                const std::function<void(int64_t, int64_t)>& work) const {
  graphrun::ParallelFor(count, static_cast<double>(cycles_per_item), work);
}

void WorkerThreads::ParallelForWithWorkerId(
    int64_t count, int64_t cycles_per_item,
    const std::function<void(int64_t, int64_t, int)>& work) const {
  // A run that was itself started from within parallel work has just one thread.
  const bool is_alone = NumThreads() == 1;
  ParallelFor(count, cycles_per_item,
              [&](int64_t begin, int64_t end) { work(begin, end, is_alone ? 0 : ThreadIndex()); });
}

void WorkerThreads::TransformRangeConcurrently(
    int64_t block_size, int64_t count, const std::function<void(int64_t, int64_t)>& work) const {
  if (block_size <= 0) ThrowLogicError(StrCat("work was split into blocks of ", block_size));
  // The caller has judged that a block is worth a thread.
  constexpr int64_t kCyclesPerBlock = 1'000'000;
  const int64_t blocks = count / block_size + (count % block_size > 0 ? 1 : 0);
  ParallelFor(blocks, kCyclesPerBlock, [&](int64_t first, int64_t last) {
    for (int64_t block = first; block < last; ++block) {
      const int64_t begin = block * block_size;
      work(begin, begin + std::min(block_size, count - begin));
    }
  });
}

void WorkerThreads::Schedule(std::function<void()> work) const { pool_->Schedule(std::move(work)); }

void Shard(int max_parallelism, WorkerThreads* workers, int64_t count, int64_t cycles_per_item,
           const std::function<void(int64_t, int64_t)>& work) {
  if (count <= 0) return;
  if (max_parallelism >= workers->NumThreads()) {
    workers->ParallelFor(count, cycles_per_item, work);
  } else if (max_parallelism <= 1 ||
             !IsWorthSharing(static_cast<double>(count) * static_cast<double>(cycles_per_item))) {
    work(0, count);
  } else {
    workers->TransformRangeConcurrently((count - 1) / max_parallelism + 1, count, work);
  }
}

DeviceBase* OpKernelConstruction::device() const { return DeviceOfThisThread(); }

DeviceBase* OpKernelContext::device() const { return DeviceOfThisThread(); }

const Eigen::ThreadPoolDevice& OpKernelContext::eigen_cpu_device() const {
  return *device()->eigen_cpu_device();
}

}  // namespace graphrun
