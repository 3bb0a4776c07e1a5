// Lends each concurrent run an object of its own, and keeps it for the next.
#ifndef GRAPHRUN_RUNTIME_CORE_FREE_LIST_H_
#define GRAPHRUN_RUNTIME_CORE_FREE_LIST_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace graphrun {

// Thread-safe. An object that is not given back is simply destroyed.
template <typename T>
class FreeList {
 public:
  FreeList() = default;
  FreeList(const FreeList&) = delete;
  FreeList& operator=(const FreeList&) = delete;
  ~FreeList() { delete latest_.load(); }

  // The object given back last, or else a new one.
  std::unique_ptr<T> Take() {
    if (T* const latest = latest_.exchange(nullptr)) return std::unique_ptr<T>(latest);
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<T>();
    std::unique_ptr<T> object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

  void GiveBack(std::unique_ptr<T> object) {
    object.reset(latest_.exchange(object.release()));
    if (object == nullptr) return;
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
  }

 private:
  std::atomic<T*> latest_ = nullptr;  // Owned. One run at a time needs no lock.
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FREE_LIST_H_
