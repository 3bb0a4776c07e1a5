#include "kernels/cpu/convolution.h"
#include "kernels/cpu/fused_convolution.h"
#include "kernels/via_float.h"
#include "kernels/window_op.h"

namespace graphrun {
namespace {

template <FilterShapeFn kShapeFn>
class ConvOp final : public WindowOp {
 public:
  explicit ConvOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& filter = context->input(1);
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      kShapeFn(window(), ImageSizes(context->input(0).shape().dim_sizes()),
                               filter.shape().dim_sizes()));
    const auto convolve = [&](const Tensor& input, Tensor* output) {
      return convolver_.Run(shape, input, filter, output, context->buffer_pool());
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 0, shape.OutputDims(), convolve));
  }

 private:
  Convolver convolver_{Convolver::Direction::kForward};
};

class ConvBackpropInputOp final : public WindowOp {
 public:
  explicit ConvBackpropInputOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& sizes = context->input(0);
    const Tensor& filter = context->input(1);
    OP_REQUIRES(context, TensorShapeUtils::IsVector(sizes.shape()),
                errors::InvalidArgument("input_sizes must be a vector, found ", sizes.shape()));
    const TensorShape input_shape(IntegerValues(sizes));
    OP_REQUIRES_OK(context, input_shape.Validate());
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      BackpropInputShape(window(), ImageSizes(input_shape.dim_sizes()),
                                         filter.shape().dim_sizes(),
                                         ImageSizes(context->input(2).shape().dim_sizes())));
    const auto convolve = [&](const Tensor& gradient, Tensor* result) {
      return convolver_.Run(shape, gradient, filter, result, context->buffer_pool());
    };
    OP_REQUIRES_OK(context, ComputeChannelsLast(context, 2, shape.InputDims(), convolve));
  }

 private:
  Convolver convolver_{Convolver::Direction::kBackward};
};

// Its channels are always last.
template <FilterShapeFn kShapeFn>
class FusedConvOp final : public WindowOp {
 public:
  explicit FusedConvOp(OpKernelConstruction* context)
      : WindowOp(context), convolution_(*context, FusedConvolution::FilterOrder::kOutputsLast) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(
        const WindowShape shape, context,
        kShapeFn(window(), context->input(0).shape().dim_sizes(), convolution_.filter_sizes()));
    OP_REQUIRES_OK(context, convolution_.Run(context, shape, shape.OutputDims()));
  }

 private:
  FusedConvolution convolution_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv2D", ConvolutionTypes, ConvOp<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("DepthwiseConv2dNative", FloatTypes, ConvOp<DepthwiseShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv2DBackpropInput", ConvolutionTypes, ConvBackpropInputOp);
REGISTER_KERNEL_BUILDER(Name("_FusedConv2D").Device(DEVICE_CPU), FusedConvOp<ConvolutionShape>);
REGISTER_KERNEL_BUILDER(Name("_FusedDepthwiseConv2dNative").Device(DEVICE_CPU),
                        FusedConvOp<DepthwiseShape>);

}  // namespace
}  // namespace graphrun
