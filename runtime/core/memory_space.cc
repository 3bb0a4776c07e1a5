#include "runtime/core/memory_space.h"

namespace graphrun {

StatusOr<Tensor> AllocateIn(Gpu* gpu, DataType dtype, const TensorShape& shape) {
  TF_ASSIGN_OR_RETURN(const size_t bytes, Tensor::ByteSize(dtype, shape));
  if (gpu == nullptr || bytes == 0) return Tensor::Allocate(dtype, shape);
  TF_ASSIGN_OR_RETURN(BufferRef buffer, AllocateGpuBuffer(gpu, dtype, shape, bytes));
  return Tensor(dtype, shape, std::move(buffer));
}

StatusOr<Tensor> CopiedTo(Gpu* gpu, const Tensor& tensor) {
  TF_ASSIGN_OR_RETURN(Tensor copy, AllocateIn(gpu, tensor.dtype(), tensor.shape()));
  TF_RETURN_IF_ERROR(CopyContents(tensor, &copy));
  return copy;
}

StatusOr<Tensor> MovedTo(Gpu* gpu, const Tensor& tensor) {
  if (IsIn(gpu, tensor)) return tensor;
  return CopiedTo(gpu, tensor);
}

Status CopyContents(const Tensor& from, Tensor* to) {
  if (from.NumElements() == 0) return OkStatus();
  Gpu* const source = from.gpu();
  Gpu* const target = to->gpu();
  if (source == nullptr && target == nullptr) {
    CopyElements(from.dtype(), from.data(), to->data(), from.NumElements());
    return OkStatus();
  }
  if (source != target && GpuRecording::IsUnderWay()) {
    return errors::Unimplemented("a copy to or from the host cannot be recorded");
  }
  if (source == nullptr) return target->Upload(from.data(), to->data(), from.TotalBytes());
  if (target == nullptr) return source->Download(from.data(), to->data(), from.TotalBytes());
  if (source == target) {
    const int bytes = DataTypeSize(from.dtype());
    return source->Copy(from.data(), to->data(), bytes, {{from.NumElements(), bytes, bytes}});
  }
  // The element of a list that one session gave and another was fed.
  TF_ASSIGN_OR_RETURN(const Tensor on_host, CopiedTo(nullptr, from));
  return CopyContents(on_host, to);
}

}  // namespace graphrun
