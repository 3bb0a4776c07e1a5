#include "runtime/core/buffer_pools.h"

#include <utility>

namespace graphrun {

std::unique_ptr<BufferPool> BufferPools::Take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<BufferPool>();
  std::unique_ptr<BufferPool> pool = std::move(idle_.back().pool);
  idle_.pop_back();
  return pool;
}

void BufferPools::GiveBack(std::unique_ptr<BufferPool> pool) {
  constexpr uint64_t kLongestIdleRuns = 32;
  constexpr size_t kWorthReturningBytes = size_t{4} << 20;
  pool->EndRun();
  std::unique_lock lock(mutex_);
  idle_.push_back({std::move(pool), ++runs_});
  if (runs_ - idle_.front().last_run <= kLongestIdleRuns) return;
  std::unique_ptr<BufferPool> unneeded = std::move(idle_.front().pool);
  idle_.erase(idle_.begin());
  lock.unlock();
  const size_t bytes = unneeded->kept_bytes();
  unneeded.reset();
  if (bytes >= kWorthReturningBytes) ReturnFreeMemoryToSystem();
}

}  // namespace graphrun
