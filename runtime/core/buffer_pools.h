// Lends each concurrent run of a session a BufferPool of its own.
#ifndef GRAPHRUN_RUNTIME_CORE_BUFFER_POOLS_H_
#define GRAPHRUN_RUNTIME_CORE_BUFFER_POOLS_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/buffer_pool.h"

namespace graphrun {

// Thread-safe. The pools that only a burst of callers needed go once it is over.
class BufferPools {
 public:
  // The pool given back last, or else a new one.
  std::unique_ptr<BufferPool> Take();

  // At the end of its run. A pool that is not given back is simply destroyed.
  void GiveBack(std::unique_ptr<BufferPool> pool);

 private:
  struct IdlePool {
    std::unique_ptr<BufferPool> pool;
    uint64_t last_run;
  };

  std::mutex mutex_;
  std::vector<IdlePool> idle_;  // The longest idle first.
  uint64_t runs_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_BUFFER_POOLS_H_
