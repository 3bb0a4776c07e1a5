// Recycles the buffers of intermediate tensors, so that a repeated run allocates nothing.
#ifndef GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_
#define GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "runtime/core/allocator.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// Belongs to one thread at a time, and takes no lock. Its tensors are ordinary ones: they may
// outlive the pool, and one that is never recycled is simply freed.
//
// Sizes are rounded up to a power of two, and the buffer freed last is reused first, while it is
// still in cache. Pages that no tensor reaches are never touched, so the rounding mostly costs
// address space rather than memory. When memory runs out, the pool gives up what it keeps.
class BufferPool {
 public:
  // A tensor above `max_tensor_bytes` is refused as RESOURCE_EXHAUSTED.
  explicit BufferPool(Allocator* allocator = HostAllocator(),
                      size_t max_tensor_bytes = std::numeric_limits<size_t>::max())
      : allocator_(allocator), max_tensor_bytes_(max_tensor_bytes) {}

  Status Allocate(DataType dtype, const TensorShape& shape, Tensor* out);

  // Like Allocate, but the next RecycleTemporaries takes the buffer back if it is free by then.
  Status AllocateTemporary(DataType dtype, const TensorShape& shape, Tensor* out);

  // Leaves `tensor` without a value, and keeps its buffer if nothing else holds it.
  void Recycle(Tensor* tensor) { Keep(tensor->Release()); }

  void RecycleTemporaries() {
    for (; !temporaries_.empty(); temporaries_.pop_back()) Recycle(&temporaries_.back());
  }

  // Gives up what it keeps if that is far more than recent runs have used. One large run sets no
  // standard, so its memory goes at once; that of several goes after a few smaller ones.
  void EndRun();

  size_t kept_bytes() const { return kept_bytes_; }

 private:
  struct FreeBuffer {
    BufferRef buffer;
    uint64_t last_run;
  };

  static constexpr size_t kRecentRuns = 8;

  void Clear();
  BufferRef Take(size_t bytes);  // Null when there is no memory.
  void Keep(BufferRef buffer);

  Allocator* allocator_;
  size_t max_tensor_bytes_;
  std::array<std::vector<FreeBuffer>, 64> free_;  // By the logarithm of their size.
  std::vector<Tensor> temporaries_;
  uint64_t run_ = 0;
  size_t kept_bytes_ = 0;
  std::array<size_t, kRecentRuns> used_bytes_{};  // Of those kept, by run_ % kRecentRuns.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_
