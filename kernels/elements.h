// Reaching the elements of a host tensor of any dtype by their row-major position.
#ifndef GRAPHRUN_KERNELS_ELEMENTS_H_
#define GRAPHRUN_KERNELS_ELEMENTS_H_

#include <optional>

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The product of the sizes of axes [first_axis, end_axis).
int64_t CountElements(const Tensor& tensor, int first_axis, int end_axis);

// The number of elements under one index of `axis`.
inline int64_t StrideOf(const Tensor& tensor, int axis) {
  return CountElements(tensor, axis + 1, tensor.dims());
}

inline char* ElementAt(const Tensor& tensor, int64_t position) {
  return static_cast<char*>(tensor.data()) + position * DataTypeSize(tensor.dtype());
}

// Copies `count` consecutive elements between tensors of one dtype.
inline void CopyRun(const Tensor& from, int64_t from_position, Tensor* to, int64_t to_position,
                    int64_t count = 1) {
  if (count == 0) return;
  CopyElements(from.dtype(), ElementAt(from, from_position), ElementAt(*to, to_position), count);
}

// Bytes that are the same for equal elements, so that one kind of set serves every dtype. NaN,
// which equals nothing, has none. The dtype is string, bool, float, double or an integer.
std::optional<std::string_view> EqualityKey(const Tensor& tensor, int64_t position);

// `tensor` itself if it has `dtype`, and otherwise a cast copy.
StatusOr<Tensor> ConvertedTo(OpKernelContext* context, const Tensor& tensor, DataType dtype);

// Fails, calling them by `name`, unless all `indices` are in [0, limit).
Status CheckIndexRange(std::string_view name, DimsView indices, int64_t limit);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_ELEMENTS_H_
