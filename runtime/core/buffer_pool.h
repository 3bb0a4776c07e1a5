// Recycles the buffers of intermediate tensors, so that a repeated run allocates nothing.
#ifndef GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_
#define GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "runtime/core/arena.h"

namespace graphrun {

// Belongs to one thread at a time, and takes no lock. Its tensors are ordinary ones: they may
// outlive the pool, and one that is never recycled is simply freed.
//
// Large tensors lie in an arena. The size of a small one is rounded up to a power of two, and the
// buffer freed last is reused first, which is quicker. When memory runs out, the pool gives up what
// it keeps.
class BufferPool {
 public:
  static constexpr size_t kLargestSmallBytes = 8 << 10;

  // A tensor above `max_tensor_bytes` is refused as RESOURCE_EXHAUSTED.
  explicit BufferPool(Allocator* allocator = HostAllocator(),
                      size_t max_tensor_bytes = std::numeric_limits<size_t>::max())
      : allocator_(allocator), max_tensor_bytes_(max_tensor_bytes), arena_(allocator) {}

  Status Allocate(DataType dtype, const TensorShape& shape, Tensor* out);

  // Like Allocate, for a tensor that is to outlive the run. It is not in the arena.
  Status AllocateResult(DataType dtype, const TensorShape& shape, Tensor* out);

  // Like Allocate, but the next RecycleTemporaries takes the buffer back if it is free by then.
  Status AllocateTemporary(DataType dtype, const TensorShape& shape, Tensor* out);

  // Leaves `tensor` without a value, and keeps its buffer if nothing else holds it.
  void Recycle(Tensor* tensor) {
    if (BufferRef buffer = tensor->Release(); buffer.IsUnique()) Keep(std::move(buffer));
  }

  void RecycleTemporaries() {
    for (; !temporaries_.empty(); temporaries_.pop_back()) Recycle(&temporaries_.back());
  }

  // Gives up what it keeps if that is far more than recent runs have used. One large run sets no
  // standard, so its memory goes at once; that of several goes after a few smaller ones.
  void EndRun();

  size_t kept_bytes() const { return small_bytes_ + arena_.touched_bytes(); }

  // Pools for `count` other threads of the same run, which belong to this one. Small buffers drift
  // between them, so call EvenOutSidePools once those threads are done.
  absl::Span<const std::unique_ptr<BufferPool>> SidePools(int count);
  void EvenOutSidePools();

 private:
  static constexpr size_t kRecentRuns = 8;

  Status Allocate(DataType dtype, const TensorShape& shape, bool may_use_arena, Tensor* out);
  BufferRef TakeSmall(size_t bytes);  // Null when there is no memory.
  void Keep(BufferRef buffer);
  void GiveSurplusTo(BufferPool* other);
  void Clear();

  Allocator* allocator_;
  size_t max_tensor_bytes_;
  Arena arena_;
  // By the logarithm of their size.
  std::array<std::vector<BufferRef>, std::bit_width(kLargestSmallBytes)> small_;
  std::vector<Tensor> temporaries_;
  std::vector<std::unique_ptr<BufferPool>> side_pools_;
  size_t small_bytes_ = 0;
  size_t untouched_small_bytes_ = 0;  // The least that small_bytes_ has been in this run.
  uint64_t run_ = 0;
  std::array<size_t, kRecentRuns> used_bytes_{};  // Of those kept, by run_ % kRecentRuns.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_BUFFER_POOL_H_
