#include "runtime/core/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <new>

#include "runtime/core/limits.h"

namespace graphrun {

// One allocation, and the gaps in it. Its buffers share it with the arena.
class ArenaChunk {
 public:
  ArenaChunk(Allocator* allocator, size_t bytes)
      : allocator_(allocator), size_(bytes), gaps_{{0, bytes}} {
    memory_ = static_cast<char*>(allocator->Allocate(bytes));
  }
  ArenaChunk(const ArenaChunk&) = delete;
  ArenaChunk& operator=(const ArenaChunk&) = delete;
  ~ArenaChunk() {
    if (memory_ != nullptr) allocator_->Deallocate(memory_, size_);
  }

  bool has_memory() const { return memory_ != nullptr; }
  size_t size() const { return size_; }
  size_t touched_bytes() const { return touched_; }
  size_t TakeRecentBytes() { return std::exchange(recent_, 0); }

  // Null if no gap holds `bytes`. The last gap is used last, since it may not have been touched.
  char* Take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto best = gaps_.end();
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      if (gap->size() < bytes) continue;
      if (best == gaps_.end() || (gap->size() < best->size() && gap->end != size_)) best = gap;
    }
    if (best == gaps_.end()) return nullptr;
    // Each buffer can leave a gap, and freeing one must not fail.
    const size_t index = best - gaps_.begin();
    if (gaps_.capacity() < buffers_ + 2) gaps_.reserve(2 * (buffers_ + 2));
    ++buffers_;
    const size_t offset = gaps_[index].begin;
    gaps_[index].begin += bytes;
    if (gaps_[index].size() == 0) gaps_.erase(gaps_.begin() + static_cast<ptrdiff_t>(index));
    recent_ = std::max(recent_, offset + bytes);
    touched_ = std::max(touched_, recent_);
    return memory_ + offset;
  }

  void GiveBack(const char* start, size_t bytes) {
    const std::lock_guard lock(mutex_);
    --buffers_;
    Gap gap = {static_cast<size_t>(start - memory_), static_cast<size_t>(start - memory_) + bytes};
    auto next = std::ranges::lower_bound(gaps_, gap.begin, {}, &Gap::begin);
    if (next != gaps_.end() && next->begin == gap.end) {
      gap.end = next->end;
      next = gaps_.erase(next);
    }
    if (next != gaps_.begin() && std::prev(next)->end == gap.begin) {
      std::prev(next)->end = gap.end;
    } else {
      gaps_.insert(next, gap);
    }
  }

  bool IsIdle() {
    const std::lock_guard lock(mutex_);
    return buffers_ == 0;
  }

  // Hands the whole pages of the gaps back to the system.
  void DiscardGaps() {
    static const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
    const std::lock_guard lock(mutex_);
    for (const Gap& gap : gaps_) {
      const size_t skipped = -reinterpret_cast<uintptr_t>(memory_ + gap.begin) % page;
      if (gap.size() < skipped + page) continue;
      madvise(memory_ + gap.begin + skipped, (gap.size() - skipped) / page * page, MADV_DONTNEED);
    }
    touched_ = 0;
  }

 private:
  struct Gap {
    size_t size() const { return end - begin; }

    size_t begin;
    size_t end;
  };

  Allocator* const allocator_;
  const size_t size_;
  char* memory_ = nullptr;
  size_t touched_ = 0;  // Only the arena's thread uses these two.
  size_t recent_ = 0;

  std::mutex mutex_;
  std::vector<Gap> gaps_;  // In order. No two touch.
  size_t buffers_ = 0;
};

namespace {

// It lies in the chunk itself, just before its elements.
class ArenaBuffer final : public TensorBuffer {
 public:
  static size_t Footprint(size_t bytes) {
    return kHeaderBytes + (bytes + kHeaderBytes - 1) / kHeaderBytes * kHeaderBytes;
  }

  ArenaBuffer(std::shared_ptr<ArenaChunk> chunk, size_t bytes)
      : TensorBuffer(reinterpret_cast<char*>(this) + kHeaderBytes, bytes, Kind::kOwned),
        chunk_(std::move(chunk)) {
    static_assert(sizeof(ArenaBuffer) <= kHeaderBytes);
  }

  // Its place can be given back only once it has been destroyed.
  static void operator delete(ArenaBuffer* buffer, std::destroying_delete_t /*tag*/) {
    const std::shared_ptr<ArenaChunk> chunk = std::move(buffer->chunk_);
    const size_t footprint = Footprint(buffer->size());
    buffer->~ArenaBuffer();
    chunk->GiveBack(reinterpret_cast<char*>(buffer), footprint);
  }

 private:
  static constexpr size_t kHeaderBytes = Allocator::kAlignment;

  std::shared_ptr<ArenaChunk> chunk_;
};

}  // namespace

BufferRef Arena::Allocate(size_t bytes) {
  const size_t footprint = ArenaBuffer::Footprint(bytes);
  do {
    for (const std::shared_ptr<ArenaChunk>& chunk : chunks_) {
      if (char* const place = chunk->Take(footprint)) {
        return BufferRef(::new (place) ArenaBuffer(chunk, bytes));
      }
    }
  } while (Grow(footprint));
  return {};
}

// Room to spare costs only address space, but counts against the limit on memory.
bool Arena::Grow(size_t bytes) {
  constexpr size_t kBuffersToSpare = 15;
  constexpr size_t kShareOfLimit = 16;
  size_t total = 0;
  for (const std::shared_ptr<ArenaChunk>& chunk : chunks_) total += chunk->size();
  const size_t most = static_cast<size_t>(GetLimit(Limit::kMemory)) / kShareOfLimit;
  const size_t spare = std::min(std::max(kBuffersToSpare * std::min(bytes, most), total), most);
  std::erase_if(chunks_, std::mem_fn(&ArenaChunk::IsIdle));
  auto chunk = std::make_shared<ArenaChunk>(allocator_, bytes + spare);
  if (!chunk->has_memory()) return false;
  chunks_.push_back(std::move(chunk));
  return true;
}

void Arena::Trim() {
  std::erase_if(chunks_, std::mem_fn(&ArenaChunk::IsIdle));
  for (const std::shared_ptr<ArenaChunk>& chunk : chunks_) chunk->DiscardGaps();
}

size_t Arena::touched_bytes() const {
  size_t bytes = 0;
  for (const std::shared_ptr<ArenaChunk>& chunk : chunks_) bytes += chunk->touched_bytes();
  return bytes;
}

size_t Arena::TakeRecentBytes() {
  size_t bytes = 0;
  for (const std::shared_ptr<ArenaChunk>& chunk : chunks_) bytes += chunk->TakeRecentBytes();
  return bytes;
}

bool IsInArena(const Tensor& tensor) {
  return dynamic_cast<const ArenaBuffer*>(Tensor(tensor).Release().get()) != nullptr;
}

}  // namespace graphrun
