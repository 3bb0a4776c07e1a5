#include "runtime/core/object_buffer.h"

#include <vector>

namespace graphrun {
namespace {

// A loop can keep each new handle in the next resource, any number of times. So beyond a depth
// the outermost destructor takes over the objects, and the stack does not grow.
class Teardown {
 public:
  template <typename T>
  static void Destroy(T* objects, size_t count) {
    if (current_ != nullptr) return current_->DestroyWithin(objects, count);
    Teardown outermost;
    current_ = &outermost;
    std::destroy_n(objects, count);
    while (!outermost.postponed_.empty()) {
      const Variant next = std::move(outermost.postponed_.back());
      outermost.postponed_.pop_back();
    }
    current_ = nullptr;
  }

 private:
  static constexpr int kMaxDepth = 32;

  template <typename T>
  void DestroyWithin(T* objects, size_t count) {
    try {
      for (size_t i = 0; i < count && depth_ >= kMaxDepth; ++i) {
        postponed_.emplace_back(std::move(objects[i]));
      }
    } catch (const std::bad_alloc&) {
      // The rest goes now, which frees memory.
    }
    ++depth_;
    std::destroy_n(objects, count);
    --depth_;
  }

  static inline thread_local Teardown* current_ = nullptr;
  int depth_ = 0;
  std::vector<Variant> postponed_;
};

}  // namespace

ObjectBuffer::~ObjectBuffer() {
  VisitObjectType(dtype_, [this]<typename T>(T*) {
    Teardown::Destroy(static_cast<T*>(data()), size() / sizeof(T));
  });
}

}  // namespace graphrun
