#include "kernels/window_op.h"

#include "kernels/cpu/transpose.h"

namespace graphrun {

WindowOp::WindowOp(OpKernelConstruction* context) : OpKernel(context) {
  OP_REQUIRES_VALUE(window_, context, WindowAttrs::Parse(node()));
}

Dims WindowOp::ImageSizes(DimsView sizes) const {
  return window_.channels_first ? ToChannelsLast(sizes) : Dims(sizes.begin(), sizes.end());
}

Status WindowOp::ComputeChannelsLast(
    OpKernelContext* context, int source_index, DimsView result_sizes,
    absl::FunctionRef<Status(const Tensor&, Tensor*)> compute) const {
  const Tensor& input = context->input(source_index);
  Tensor* output = nullptr;
  if (!window_.channels_first) {
    TF_RETURN_IF_ERROR(context->allocate_output(0, TensorShape(result_sizes), &output));
    return compute(input, output);
  }
  Tensor source;
  Tensor result;
  const TensorShape source_shape(ToChannelsLast(input.shape().dim_sizes()));
  TF_RETURN_IF_ERROR(context->allocate_temp(input.dtype(), source_shape, &source));
  TF_RETURN_IF_ERROR(context->allocate_temp(input.dtype(), TensorShape(result_sizes), &result));
  TF_RETURN_IF_ERROR(
      context->allocate_output(0, TensorShape(ToChannelsFirst(result_sizes)), &output));
  TF_RETURN_IF_ERROR(TransposeTensor(input, {0, 2, 3, 1}, &source));
  TF_RETURN_IF_ERROR(compute(source, &result));
  return TransposeTensor(result, {0, 3, 1, 2}, output);
}

}  // namespace graphrun
