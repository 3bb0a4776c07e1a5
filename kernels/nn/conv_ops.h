// The kernels of convolution and its gradients, less the arithmetic, which is the device's.
//
// An `Engine` sets `result` from the two other tensors of a convolution. Images have their channels
// last, and several threads may call it at once.
//
//   Status Run(OpKernelContext*, const WindowShape&, const Tensor&, const Tensor&, Tensor* result);
#ifndef GRAPHRUN_KERNELS_NN_CONV_OPS_H_
#define GRAPHRUN_KERNELS_NN_CONV_OPS_H_

#include "kernels/nn/window_op.h"

namespace graphrun {

// The engine gets the input and the filter.
template <FilterShapeFn kShapeFn, typename Engine>
class ConvOp final : public WindowOp {
 public:
  explicit ConvOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& filter = context->input(1);
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      kShapeFn(window(), InputSizes(context, 0), filter.shape().dim_sizes()));
    const auto convolve = [&](const Tensor& input, Tensor* output) {
      return engine_.Run(context, shape, input, filter, output);
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 0, shape.OutputDims(), convolve));
  }

 private:
  Engine engine_;
};

class ConvGradientOp : public WindowOp {
 public:
  explicit ConvGradientOp(OpKernelConstruction* context) : WindowOp(context) {}

 protected:
  // The sizes that input `index` spells or, in the first 3-D gradients, has.
  StatusOr<Dims> GivenSizes(OpKernelContext* context, int index) const {
    const Tensor& input = context->input(index);
    if (SpellsSizes(node(), index)) return SpelledSizes(input);
    return Dims(input.shape().dim_sizes().begin(), input.shape().dim_sizes().end());
  }
};

// The engine gets the output's gradient and the filter.
template <FilterShapeFn kShapeFn, typename Engine>
class ConvBackpropInputOp final : public ConvGradientOp {
 public:
  using ConvGradientOp::ConvGradientOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& filter = context->input(1);
    OP_REQUIRES_VALUE(const Dims sizes, context, GivenSizes(context, 0));
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      BackpropInputShape(kShapeFn, window(), ImageSizes(sizes),
                                         filter.shape().dim_sizes(), InputSizes(context, 2)));
    const auto convolve = [&](const Tensor& gradient, Tensor* result) {
      return engine_.Run(context, shape, gradient, filter, result);
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 2, shape.InputDims(), convolve));
  }

 private:
  Engine engine_;
};

// The engine gets the input and the output's gradient.
template <FilterShapeFn kShapeFn, typename Engine>
class ConvBackpropFilterOp final : public ConvGradientOp {
 public:
  using ConvGradientOp::ConvGradientOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Dims sizes, context, GivenSizes(context, 1));
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      kShapeFn(window(), InputSizes(context, 0), sizes));
    OP_REQUIRES_OK(context, shape.CheckOutput("the gradient", InputSizes(context, 2)));
    OP_REQUIRES_VALUE(const Tensor input, context, ChannelsLastInput(context, 0));
    OP_REQUIRES_VALUE(const Tensor gradient, context, ChannelsLastInput(context, 2));
    Tensor* result = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape(sizes), &result));
    OP_REQUIRES_OK(context, engine_.Run(context, shape, input, gradient, result));
  }

 private:
  Engine engine_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_CONV_OPS_H_
