// The base of convolution and pooling kernels, which compute with the channels last.
#ifndef GRAPHRUN_KERNELS_WINDOW_OP_H_
#define GRAPHRUN_KERNELS_WINDOW_OP_H_

#include "absl/functional/function_ref.h"
#include "ops/window_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

class WindowOp : public OpKernel {
 protected:
  explicit WindowOp(OpKernelConstruction* context);

  const WindowAttrs& window() const { return window_; }

  // The sizes of an image of this op's layout, with the channels last.
  Dims ImageSizes(DimsView sizes) const;

  // Allocates output 0 and has `compute(source, result)` fill it from input `source_index`. Both
  // tensors and `result_sizes` have the channels last, whatever the op's layout.
  Status ComputeChannelsLast(OpKernelContext* context, int source_index, DimsView result_sizes,
                             absl::FunctionRef<Status(const Tensor&, Tensor*)> compute) const;

 private:
  WindowAttrs window_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_WINDOW_OP_H_
