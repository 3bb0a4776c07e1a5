// The memory of a run's large tensors.
#ifndef GRAPHRUN_RUNTIME_CORE_ARENA_H_
#define GRAPHRUN_RUNTIME_CORE_ARENA_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/core/allocator.h"
#include "runtime/core/tensor.h"

namespace graphrun {

class ArenaChunk;

// Gives each buffer the smallest gap that holds it, in a few large chunks. A buffer's place is free
// again once nothing refers to it, so the offsets follow from liveness as the run finds it:
// whatever the sizes are, and whichever kernels share or keep their inputs. A run that repeats
// another gets the same offsets, and allocates nothing.
//
// Belongs to one thread at a time. Its buffers may be freed on any, and may outlive it.
class Arena {
 public:
  explicit Arena(Allocator* allocator) : allocator_(allocator) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { Trim(); }

  // Null when there is no memory for another chunk.
  BufferRef Allocate(size_t bytes);

  // Gives up the memory that no buffer has.
  void Trim();

  // How far buffers have reached into the chunks. The pages beyond that have not been touched.
  size_t touched_bytes() const;

  // The same, for the buffers that were allocated since the last call.
  size_t TakeRecentBytes();

 private:
  bool Grow(size_t bytes);

  Allocator* allocator_;
  std::vector<std::shared_ptr<ArenaChunk>> chunks_;
};

// Such a tensor keeps its whole chunk alive, so a copy is better for keeping.
bool IsInArena(const Tensor& tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_ARENA_H_
