#include "runtime/core/allocator.h"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <new>

#include "runtime/core/limits.h"

namespace graphrun {
namespace {

class SystemAllocator final : public Allocator {
 public:
  void* Allocate(size_t bytes) override {
    if (!Reserve(bytes)) return nullptr;
    void* memory = ::operator new(bytes, AlignmentFor(bytes), std::nothrow);
    if (memory == nullptr) bytes_in_use_ -= bytes;
#ifdef MADV_HUGEPAGE
    if (memory != nullptr && bytes >= kHugePage) {
      madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
#endif
    return memory;
  }

  void Deallocate(void* memory, size_t bytes) override {
    ::operator delete(memory, AlignmentFor(bytes));
    bytes_in_use_ -= bytes;
  }

 private:
  // Huge pages spare large tensors most of their page faults and TLB misses.
  static constexpr size_t kHugePage = size_t{2} << 20;

  static std::align_val_t AlignmentFor(size_t bytes) {
    return std::align_val_t{bytes >= kHugePage ? kHugePage : kAlignment};
  }

  bool Reserve(size_t bytes) {
    const auto limit = static_cast<size_t>(GetLimit(Limit::kMemory));
    size_t in_use = bytes_in_use_.load(std::memory_order_relaxed);
    do {
      if (bytes > limit || in_use > limit - bytes) return false;
    } while (!bytes_in_use_.compare_exchange_weak(in_use, in_use + bytes));
    return true;
  }

  std::atomic<size_t> bytes_in_use_ = 0;
};

}  // namespace

Allocator* HostAllocator() {
  // Never destroyed, since tensors with static lifetime may be freed later than it would be.
  static auto* const allocator = new SystemAllocator;
  return allocator;
}

void ReturnFreeMemoryToSystem() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace graphrun
