#include "runtime/core/gpu.h"

namespace graphrun {
namespace {

class GpuBuffer final : public TensorBuffer {
 public:
  GpuBuffer(Gpu* gpu, size_t bytes)
      : TensorBuffer(gpu->Allocate(bytes), bytes, Kind::kOwned, gpu),
        owner_(gpu->shared_from_this()) {}

  ~GpuBuffer() override {
    if (data() != nullptr) owner_->Deallocate(data(), size());
  }

 private:
  std::shared_ptr<Gpu> owner_;
};

}  // namespace

StatusOr<BufferRef> AllocateGpuBuffer(Gpu* gpu, DataType dtype, const TensorShape& shape,
                                      size_t bytes) {
  if (!DataTypeCanUseMemcpy(dtype)) return errors::Internal("a GPU cannot hold ", dtype);
  BufferRef buffer(new GpuBuffer(gpu, bytes));
  if (buffer->data() == nullptr) {
    return errors::ResourceExhausted("out of GPU memory for a tensor ", dtype, shape, " of ", bytes,
                                     " bytes");
  }
  return buffer;
}

}  // namespace graphrun
