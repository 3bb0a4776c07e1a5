// Host memory, with a count of the allocations.
#ifndef GRAPHRUN_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_
#define GRAPHRUN_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_

#include "runtime/core/allocator.h"

namespace graphrun::test {

class CountingAllocator final : public Allocator {
 public:
  void* Allocate(size_t bytes) override {
    ++count;
    return HostAllocator()->Allocate(bytes);
  }
  void Deallocate(void* memory, size_t bytes) override {
    HostAllocator()->Deallocate(memory, bytes);
  }

  int count = 0;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_COUNTING_ALLOCATOR_H_
