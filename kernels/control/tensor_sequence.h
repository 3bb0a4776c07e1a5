// Between one tensor and a sequence of them: what TensorArray and TensorList have in common.
// An element may be in host or GPU memory, whichever device the kernel is on.
#ifndef GRAPHRUN_KERNELS_CONTROL_TENSOR_SEQUENCE_H_
#define GRAPHRUN_KERNELS_CONTROL_TENSOR_SEQUENCE_H_

#include <vector>

#include "runtime/core/buffer_pool.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Adds what `other` knows to the shape of the elements. Fails where they contradict each other.
Status MergeElementShape(const PartialTensorShape& other, PartialTensorShape* shape);

// Fails unless an element of shape `actual` fits `expected`.
Status CheckElementShape(const PartialTensorShape& expected, const TensorShape& actual);

// Fails unless `shape` is fully defined.
StatusOr<TensorShape> KnownElementShape(const PartialTensorShape& shape);

// The shape without its first dimension. A scalar has none to lose, which is an error.
StatusOr<PartialTensorShape> WithoutFirstDim(const PartialTensorShape& shape);

// Fails if a sequence cannot keep this many elements, each of which takes memory even if it is
// empty.
Status CheckSequenceLength(int64_t count);

Status AllocateZeros(BufferPool* buffers, DataType dtype, const TensorShape& shape, Tensor* out);

// The sum of two tensors of one dtype and shape, as AddN has it.
StatusOr<Tensor> AddTensors(const Tensor& a, const Tensor& b);

// Allocates output 0 as `rows` slices of `row_shape`, all zero if `zeroed`.
StatusOr<Tensor*> AllocateRows(OpKernelContext* context, int64_t rows, TensorShape row_shape,
                               bool zeroed);

// Copies all elements of `from` into `to`, starting at that row of its first dimension.
void CopyToRows(const Tensor& from, int64_t first_row, Tensor* to);

// The shape of `value[i]`. Fails for a scalar.
StatusOr<TensorShape> RowShape(const Tensor& value);

// `value[row]`, which shares its elements.
inline Tensor RowOf(const Tensor& value, int64_t row, const TensorShape& row_shape) {
  return value.Slice(row, row + 1).Reshaped(row_shape);
}

// Fails unless `indices` is a vector with an entry for each row of `value`, which is no scalar.
Status CheckIndexForEachRow(const Tensor& indices, const Tensor& value);

// Cuts `value` along its first dimension into pieces that share its elements. `lengths` is int64.
StatusOr<std::vector<Tensor>> SplitRows(const Tensor& value, const Tensor& lengths);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CONTROL_TENSOR_SEQUENCE_H_
