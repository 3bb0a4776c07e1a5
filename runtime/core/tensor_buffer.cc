#include "runtime/core/tensor_buffer.h"

#include "runtime/core/allocator.h"

namespace graphrun {
namespace {

class AllocatedBuffer final : public TensorBuffer {
 public:
  AllocatedBuffer(Allocator* allocator, size_t bytes, Kind kind)
      : TensorBuffer(allocator->Allocate(bytes), bytes, kind), allocator_(allocator) {}

  ~AllocatedBuffer() override {
    if (data() != nullptr) allocator_->Deallocate(data(), size());
  }

 private:
  Allocator* const allocator_;
};

}  // namespace

BufferRef AllocateBuffer(Allocator* allocator, size_t bytes, TensorBuffer::Kind kind) {
  BufferRef buffer(new AllocatedBuffer(allocator, bytes, kind));
  if (buffer->data() == nullptr) return {};
  return buffer;
}

}  // namespace graphrun
