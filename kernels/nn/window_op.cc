#include "kernels/nn/window_op.h"

#include <numeric>

#include "kernels/cpu/transpose.h"

namespace graphrun {
namespace {

Dims AxesInOrder(int rank) {
  Dims axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace

WindowOp::WindowOp(OpKernelConstruction* context) : OpKernel(context) {
  OP_REQUIRES_VALUE(window_, context, WindowAttrs::Parse(node()));
}

Dims WindowOp::ImageSizes(DimsView sizes) const {
  return window_.channels_first ? ToChannelsLast(sizes) : Dims(sizes.begin(), sizes.end());
}

StatusOr<Dims> WindowOp::SpelledSizes(const Tensor& vector) {
  if (vector.dims() != 1) {
    return errors::InvalidArgument("sizes must be a vector, found ", vector.shape());
  }
  Dims sizes = IntegerValues(vector);
  TF_RETURN_IF_ERROR(TensorShape(sizes).Validate());
  return sizes;
}

StatusOr<WindowAttrs> WindowOp::WindowOfCall(OpKernelContext* context, int first_index) const {
  WindowAttrs attrs = window_;
  if (first_index < num_inputs()) {
    TF_RETURN_IF_ERROR(attrs.SetWindow(IntegerValues(context->input(first_index)),
                                       IntegerValues(context->input(first_index + 1))));
  }
  return attrs;
}

StatusOr<Tensor> WindowOp::ChannelsLastInput(OpKernelContext* context, int index) const {
  const Tensor& input = context->input(index);
  if (!window_.channels_first) return input;
  Tensor moved;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(input.dtype(), TensorShape(InputSizes(context, index)), &moved));
  TF_RETURN_IF_ERROR(TransposeTensor(input, ToChannelsLast(AxesInOrder(window_.rank)), &moved));
  return moved;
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
  TF_ASSIGN_OR_RETURN(const Tensor source, ChannelsLastInput(context, source_index));
  Tensor result;
  TF_RETURN_IF_ERROR(context->allocate_temp(input.dtype(), TensorShape(result_sizes), &result));
  TF_RETURN_IF_ERROR(
      context->allocate_output(0, TensorShape(ToChannelsFirst(result_sizes)), &output));
  TF_RETURN_IF_ERROR(compute(source, &result));
  return TransposeTensor(result, ToChannelsFirst(AxesInOrder(window_.rank)), output);
}

}  // namespace graphrun
