#include "runtime/core/allocator.h"

#include <sys/mman.h>

#include <new>

namespace graphrun {
namespace {

class SystemAllocator final : public Allocator {
 public:
  void* Allocate(size_t bytes) override {
    void* memory = ::operator new(bytes, AlignmentFor(bytes), std::nothrow);
#ifdef MADV_HUGEPAGE
    if (memory != nullptr && bytes >= kHugePage) {
      madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
#endif
    return memory;
  }

  void Deallocate(void* memory, size_t bytes) override {
    ::operator delete(memory, AlignmentFor(bytes));
  }

 private:
  // Huge pages spare large tensors most of their page faults and TLB misses.
  static constexpr size_t kHugePage = size_t{2} << 20;

  static std::align_val_t AlignmentFor(size_t bytes) {
    return std::align_val_t{bytes >= kHugePage ? kHugePage : kAlignment};
  }
};

}  // namespace

Allocator* HostAllocator() {
  // Never destroyed, since tensors with static lifetime may be freed later than it would be.
  static auto* const allocator = new SystemAllocator;
  return allocator;
}

}  // namespace graphrun
