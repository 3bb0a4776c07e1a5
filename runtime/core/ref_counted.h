// Objects that count their own references, as the resources of TensorFlow's custom ops do.
#ifndef GRAPHRUN_RUNTIME_CORE_REF_COUNTED_H_
#define GRAPHRUN_RUNTIME_CORE_REF_COUNTED_H_

#include <atomic>
#include <memory>

namespace graphrun::core {

// A new one has one reference, which belongs to whoever made it. Thread-safe.
class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void Ref() const { references_.fetch_add(1, std::memory_order_relaxed); }

  // Returns whether that was the last reference, and so has deleted the object.
  bool Unref() const {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) > 1) return false;
    delete this;
    return true;
  }

  bool RefCountIsOne() const { return references_.load(std::memory_order_acquire) == 1; }

 protected:
  virtual ~RefCounted() = default;

 private:
  mutable std::atomic<int> references_{1};
};

struct RefCountDeleter {
  void operator()(const RefCounted* object) const { object->Unref(); }
};

// Each of these owns one reference, unless it is null.
template <typename T>
using RefCountPtr = std::unique_ptr<T, RefCountDeleter>;
using ScopedUnref = RefCountPtr<const RefCounted>;

}  // namespace graphrun::core

#endif  // GRAPHRUN_RUNTIME_CORE_REF_COUNTED_H_
