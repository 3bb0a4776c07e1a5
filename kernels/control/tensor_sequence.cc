#include "kernels/control/tensor_sequence.h"

#include "kernels/cpu/strided_copy.h"
#include "kernels/working_memory.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun {

Status MergeElementShape(const PartialTensorShape& other, PartialTensorShape* shape) {
  if (!shape->IsCompatibleWith(other)) {
    return errors::InvalidArgument("the elements cannot have both shape ", *shape, " and shape ",
                                   other);
  }
  if (shape->unknown_rank()) {
    *shape = other;
  } else if (!other.unknown_rank() && !shape->IsFullyDefined()) {
    Dims sizes;
    for (int i = 0; i < other.dims(); ++i) {
      sizes.push_back(std::max(shape->dim_size(i), other.dim_size(i)));
    }
    *shape = PartialTensorShape(sizes);
  }
  return OkStatus();
}

Status CheckElementShape(const PartialTensorShape& expected, const TensorShape& actual) {
  if (expected.IsCompatibleWith(actual)) return OkStatus();
  return errors::InvalidArgument("the elements must have shape ", expected, ", but one has ",
                                 actual);
}

StatusOr<TensorShape> KnownElementShape(const PartialTensorShape& shape) {
  TensorShape known;
  if (shape.AsTensorShape(&known)) return known;
  return errors::InvalidArgument(
      "no element has been written to take the shape from, and the "
      "element shape ",
      shape, " is not fully defined");
}

StatusOr<PartialTensorShape> WithoutFirstDim(const PartialTensorShape& shape) {
  if (shape.unknown_rank()) return shape;
  if (shape.dims() == 0) return errors::InvalidArgument("the elements must not be scalars");
  return PartialTensorShape(shape.dim_sizes().subspan(1));
}

Status CheckSequenceLength(int64_t count) {
  // The hash map that holds them has spare room.
  return CheckWorkingMemory(count, "elements", 2 * sizeof(Tensor));
}

Status AllocateZeros(BufferPool* buffers, DataType dtype, const TensorShape& shape, Tensor* out) {
  TF_RETURN_IF_ERROR(buffers->Allocate(dtype, shape, out));
  FillView(nullptr, out, StridedView(shape));
  return OkStatus();
}

StatusOr<Tensor> AddTensors(const Tensor& a, const Tensor& b) {
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr node,
                      MakeNodeInfoForInputs("sum", "AddN", {}, {a.dtype(), b.dtype()}));
  Gpu* const gpu = a.gpu() != nullptr ? a.gpu() : b.gpu();
  TF_ASSIGN_OR_RETURN(const Tensor left, MovedTo(gpu, a));
  TF_ASSIGN_OR_RETURN(const Tensor right, MovedTo(gpu, b));
  TF_ASSIGN_OR_RETURN(std::vector<Tensor> outputs, EvaluateNode(node, {left, right}));
  return std::move(outputs.front());
}

StatusOr<Tensor*> AllocateRows(OpKernelContext* context, int64_t rows, TensorShape row_shape,
                               bool zeroed) {
  row_shape.InsertDim(0, rows);
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, row_shape, &output));
  if (zeroed) FillView(nullptr, output, StridedView(row_shape));
  return output;
}

void CopyToRows(const Tensor& from, int64_t first_row, Tensor* to) {
  if (from.NumElements() == 0) return;
  const int64_t row_size = to->NumElements() / to->dim_size(0);
  Tensor rows = to->Slice(first_row, first_row + from.NumElements() / row_size);
  OrThrow(CopyContents(from, &rows));
}

StatusOr<TensorShape> RowShape(const Tensor& value) {
  if (value.dims() > 0) return TensorShape(value.shape().dim_sizes().subspan(1));
  return errors::InvalidArgument("the value must have at least one dimension, but is a scalar");
}

Status CheckIndexForEachRow(const Tensor& indices, const Tensor& value) {
  if (indices.dims() == 1 && indices.NumElements() == value.dim_size(0)) return OkStatus();
  return errors::InvalidArgument("expected an index for each of the value's ", value.dim_size(0),
                                 " rows, found indices of shape ", indices.shape());
}

StatusOr<std::vector<Tensor>> SplitRows(const Tensor& value, const Tensor& lengths) {
  TF_RETURN_IF_ERROR(RowShape(value).status());
  if (lengths.dims() != 1) {
    return errors::InvalidArgument("lengths must be a vector, found shape ", lengths.shape());
  }
  const int64_t rows = value.dim_size(0);
  const auto misfit = [rows] {
    return errors::InvalidArgument(
        "the lengths must not be negative, and must add up to the value's ", rows, " rows");
  };
  TF_RETURN_IF_ERROR(CheckSequenceLength(lengths.NumElements()));
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const int64_t length : lengths.values<int64>()) {
    if (length < 0 || length > rows - start) return misfit();
    pieces.push_back(value.Slice(start, start + length));
    start += length;
  }
  if (start != rows) return misfit();
  return pieces;
}

}  // namespace graphrun
