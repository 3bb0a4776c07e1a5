#include "kernels/cpu/row_sums.h"

#include "kernels/cpu/reduction.h"
#include "kernels/cpu/strided_copy.h"

namespace graphrun {

StatusOr<Tensor> SumRowsOfView(OpKernelContext* context, const Tensor& input,
                               const StridedView& view, int64_t row_length,
                               const TensorShape& shape) {
  const TensorShape matrix_shape = {shape.num_elements(), row_length};
  Tensor matrix;
  if (!view.IsContiguous() || !matrix.CopyFrom(input, matrix_shape)) {
    TF_RETURN_IF_ERROR(context->allocate_temp(input.dtype(), matrix_shape, &matrix));
    CopyFromView(input, view, &matrix);
  }
  if (row_length == 1 || shape.num_elements() == 0) return matrix.Reshaped(shape);
  Tensor sums;
  TF_RETURN_IF_ERROR(context->allocate_temp(input.dtype(), shape, &sums));
  const Reducer reducer = DispatchType<RowSumTypes>(
      input.dtype(), []<typename T>() { return MakeReducer<formula::Sum, T>(); });
  TF_RETURN_IF_ERROR(Reduce(context, reducer, matrix, {false, true}, &sums));
  return sums;
}

}  // namespace graphrun
