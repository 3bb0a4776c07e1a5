// The kernels of pooling and its gradients, less the arithmetic, which is the device's.
#ifndef GRAPHRUN_KERNELS_NN_POOL_OPS_H_
#define GRAPHRUN_KERNELS_NN_POOL_OPS_H_

#include "kernels/nn/window_op.h"

namespace graphrun {

// Sets `result` from `source`. Both have their channels last, and may be empty.
using PoolFunction = void (*)(OpKernelContext* context, const WindowShape& shape,
                              const Tensor& source, Tensor* result);

template <bool kIsMax, PoolFunction kPool>
class PoolOp final : public WindowOp {
 public:
  explicit PoolOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const WindowAttrs attrs, context, WindowOfCall(context, 1));
    const bool may_pool_channels = kIsMax && attrs.rank == 4;
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      PoolShape(attrs, InputSizes(context, 0), may_pool_channels));
    const auto pool = [&](const Tensor& input, Tensor* output) {
      kPool(context, shape, input, output);
      return OkStatus();
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 0, shape.OutputDims(), pool));
  }
};

template <PoolFunction kSpread>
class AvgPoolGradOp final : public WindowOp {
 public:
  explicit AvgPoolGradOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Dims sizes, context, SpelledSizes(context->input(0)));
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      PoolShape(window(), ImageSizes(sizes), /*may_pool_channels=*/false));
    OP_REQUIRES_OK(context, shape.CheckOutput("the gradient", InputSizes(context, 1)));
    const auto spread = [&](const Tensor& gradient, Tensor* result) {
      kSpread(context, shape, gradient, result);
      return OkStatus();
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 1, shape.InputDims(), spread));
  }
};

// The base of the kernels that move a gradient between a pool's maxima and their places in its
// input.
class MaximaOp : public WindowOp {
 public:
  explicit MaximaOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) final {
    OP_REQUIRES_VALUE(const WindowAttrs attrs, context, WindowOfCall(context, kKsize));
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      PoolShape(attrs, InputSizes(context, kInput), /*may_pool_channels=*/false));
    OP_REQUIRES_OK(context, shape.CheckOutput("orig_output", InputSizes(context, kOutput)));
    OP_REQUIRES_VALUE(const Tensor input, context, ChannelsLastInput(context, kInput));
    OP_REQUIRES_OK(context, Route(context, shape, input));
  }

 protected:
  enum Input { kInput, kOutput, kGradient, kKsize };

 private:
  // Checks the gradient, and sets the output. `input` has its channels last.
  virtual Status Route(OpKernelContext* context, const WindowShape& shape,
                       const Tensor& input) const = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_POOL_OPS_H_
