// Makes and copies tensors in host or GPU memory. A null `gpu` stands for the host. Only what can
// be copied as bytes is ever on a GPU.
#ifndef GRAPHRUN_RUNTIME_CORE_MEMORY_SPACE_H_
#define GRAPHRUN_RUNTIME_CORE_MEMORY_SPACE_H_

#include "runtime/core/gpu.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// A tensor without elements is everywhere.
inline bool IsIn(const Gpu* gpu, const Tensor& tensor) {
  return tensor.gpu() == gpu || tensor.NumElements() == 0;
}

StatusOr<Tensor> AllocateIn(Gpu* gpu, DataType dtype, const TensorShape& shape);

// A tensor that shares nothing with `tensor`.
StatusOr<Tensor> CopiedTo(Gpu* gpu, const Tensor& tensor);

// `tensor` itself if it is there already, and otherwise a copy.
StatusOr<Tensor> MovedTo(Gpu* gpu, const Tensor& tensor);

// Between tensors of one dtype and number of elements, wherever they are. They do not overlap.
Status CopyContents(const Tensor& from, Tensor* to);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_MEMORY_SPACE_H_
