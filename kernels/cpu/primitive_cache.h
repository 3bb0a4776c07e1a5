// What a kernel has prepared for the shapes that it saw last.
#ifndef GRAPHRUN_KERNELS_CPU_PRIMITIVE_CACHE_H_
#define GRAPHRUN_KERNELS_CPU_PRIMITIVE_CACHE_H_

#include <deque>
#include <memory>
#include <mutex>

#include "ops/nn/window_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {

// Entries are keyed by shape and by the current ThreadCount(). Thread-safe.
template <typename Prepared>
class PrimitiveCache {
 public:
  // `prepare` returns a StatusOr<Prepared>, and runs outside the lock.
  template <typename Prepare>
  StatusOr<std::shared_ptr<const Prepared>> Get(const WindowShape& shape, Prepare prepare) {
    const int threads = ThreadCount();
    std::unique_lock lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.threads == threads && entry.shape == shape) return entry.prepared;
    }
    lock.unlock();
    TF_ASSIGN_OR_RETURN(Prepared prepared, StatusOr<Prepared>(prepare()));
    lock.lock();
    entries_.push_front({shape, threads, std::make_shared<const Prepared>(std::move(prepared))});
    if (entries_.size() > kCapacity) entries_.pop_back();
    return entries_.front().prepared;
  }

 private:
  static constexpr size_t kCapacity = 8;

  struct Entry {
    WindowShape shape;
    int threads;
    std::shared_ptr<const Prepared> prepared;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PRIMITIVE_CACHE_H_
