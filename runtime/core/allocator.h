// Sources of raw memory for tensors.
#ifndef GRAPHRUN_RUNTIME_CORE_ALLOCATOR_H_
#define GRAPHRUN_RUNTIME_CORE_ALLOCATOR_H_

#include <cstddef>

namespace graphrun {

// Thread-safe. An allocator must outlive the memory that it hands out.
class Allocator {
 public:
  static constexpr size_t kAlignment = 64;

  virtual ~Allocator() = default;

  // Memory aligned to kAlignment, or null when there is none. `bytes` is above zero.
  virtual void* Allocate(size_t bytes) = 0;

  // `bytes` is what Allocate was asked for.
  virtual void Deallocate(void* memory, size_t bytes) = 0;
};

// It keeps to the limit on memory.
Allocator* HostAllocator();

// The C library keeps much of what is freed. This may take milliseconds.
void ReturnFreeMemoryToSystem();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_ALLOCATOR_H_
