// The base of convolution and pooling kernels, which compute with the channels last.
#ifndef GRAPHRUN_KERNELS_NN_WINDOW_OP_H_
#define GRAPHRUN_KERNELS_NN_WINDOW_OP_H_

#include "absl/functional/function_ref.h"
#include "ops/nn/window_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

class WindowOp : public OpKernel {
 protected:
  explicit WindowOp(OpKernelConstruction* context);

  const WindowAttrs& window() const { return window_; }

  // The sizes of an image of this op's layout, with the channels last.
  Dims ImageSizes(DimsView sizes) const;

  Dims InputSizes(OpKernelContext* context, int index) const {
    return ImageSizes(context->input(index).shape().dim_sizes());
  }

  // The elements of a vector that must spell a valid shape.
  static StatusOr<Dims> SpelledSizes(const Tensor& vector);

  // window(), with the ksize and the strides at input `first_index` on, if the op has them there.
  StatusOr<WindowAttrs> WindowOfCall(OpKernelContext* context, int first_index) const;

  // An input whose rank has been checked, transposed if the op has its channels first.
  StatusOr<Tensor> ChannelsLastInput(OpKernelContext* context, int index) const;

  // Allocates output 0 and has `compute(source, result)` fill it from input `source_index`. Both
  // tensors and `result_sizes` have the channels last, whatever the op's layout.
  Status ComputeChannelsLast(OpKernelContext* context, int source_index, DimsView result_sizes,
                             absl::FunctionRef<Status(const Tensor&, Tensor*)> compute) const;

 private:
  WindowAttrs window_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_WINDOW_OP_H_
