// The reference-counted memory behind tensors.
#ifndef GRAPHRUN_RUNTIME_CORE_TENSOR_BUFFER_H_
#define GRAPHRUN_RUNTIME_CORE_TENSOR_BUFFER_H_

#include <atomic>
#include <cstddef>
#include <utility>

#include "runtime/core/device.h"

namespace graphrun {

// Subclasses release the memory in their destructor.
class TensorBuffer {
 public:
  enum class Kind {
    kOwned,     // Writable by its sole holder.
    kPooled,    // The same, and made by a pool, which may take it back.
    kBorrowed,  // Someone else's memory, kept alive by an owner. Never written.
    kLent,      // The same, but valid only until the call that was given it returns.
  };

  TensorBuffer(const TensorBuffer&) = delete;
  TensorBuffer& operator=(const TensorBuffer&) = delete;
  virtual ~TensorBuffer() = default;

  void* data() const { return data_; }
  size_t size() const { return size_; }
  Kind kind() const { return kind_; }
  Gpu* gpu() const { return gpu_; }  // Null for host memory.

 protected:
  TensorBuffer(void* data, size_t size, Kind kind, Gpu* gpu = nullptr)
      : data_(data), size_(size), gpu_(gpu), kind_(kind) {}

 private:
  friend class BufferRef;

  void* const data_;
  const size_t size_;
  Gpu* const gpu_;
  const Kind kind_;
  std::atomic<int> references_{1};
};

// A shared pointer to a TensorBuffer. Unlike std::shared_ptr it can tell, without a race, that it
// is the only one left.
class BufferRef {
 public:
  BufferRef() = default;
  explicit BufferRef(TensorBuffer* new_buffer) : buffer_(new_buffer) {}
  BufferRef(const BufferRef& other) : buffer_(other.buffer_) {
    if (buffer_ != nullptr) buffer_->references_.fetch_add(1, std::memory_order_relaxed);
  }
  BufferRef(BufferRef&& other) noexcept : buffer_(std::exchange(other.buffer_, nullptr)) {}
  BufferRef& operator=(BufferRef other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~BufferRef() {
    if (buffer_ == nullptr) return;
    if (buffer_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete buffer_;
  }

  TensorBuffer* get() const { return buffer_; }
  TensorBuffer* operator->() const { return buffer_; }
  explicit operator bool() const { return buffer_ != nullptr; }

  bool IsUnique() const {
    return buffer_ != nullptr && buffer_->references_.load(std::memory_order_acquire) == 1;
  }

 private:
  TensorBuffer* buffer_ = nullptr;
};

class Allocator;

// Uninitialised memory from `allocator`; null when there is none.
BufferRef AllocateBuffer(Allocator* allocator, size_t bytes, TensorBuffer::Kind kind);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TENSOR_BUFFER_H_
