// The CPU kernels of convolution, its gradients and its fused forms.
#include "kernels/nn/conv_ops.h"

#include "kernels/cpu/convolution.h"
#include "kernels/cpu/fused_convolution.h"
#include "kernels/via_float.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// Runs an `Algorithm` that is constructed from `kArguments`, and counts its work.
template <typename Algorithm, auto... kArguments>
class CpuEngine {
 public:
  Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& first,
             const Tensor& second, Tensor* result) {
    StepOf(context).run()->multiply_adds += MultiplyAddsOf(shape);
    return algorithm_.Run(shape, first, second, result, StepOf(context).buffer_pool());
  }

 private:
  Algorithm algorithm_{kArguments...};
};

template <FilterShapeFn kShapeFn>
using ForwardKernel = ConvOp<kShapeFn, CpuEngine<Convolver, Convolver::Direction::kForward>>;

template <FilterShapeFn kShapeFn>
using InputGradientKernel =
    ConvBackpropInputOp<kShapeFn, CpuEngine<Convolver, Convolver::Direction::kBackward>>;

template <FilterShapeFn kShapeFn>
using FilterGradientKernel = ConvBackpropFilterOp<kShapeFn, CpuEngine<FilterCorrelator>>;

// Its channels are always last.
template <FilterShapeFn kShapeFn>
class FusedConvOp final : public WindowOp {
 public:
  explicit FusedConvOp(OpKernelConstruction* context)
      : WindowOp(context), convolution_(context->attrs(), EnvironmentOf(context).weights) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(
        const WindowShape shape, context,
        kShapeFn(window(), context->input(0).shape().dim_sizes(), convolution_.filter_sizes()));
    OP_REQUIRES_OK(context, convolution_.Run(context, shape, shape.OutputDims()));
  }

 private:
  FusedConvolution convolution_;
};

class FusedConvPairOp final : public OpKernel {
 public:
  explicit FusedConvPairOp(OpKernelConstruction* context)
      : OpKernel(context), first_(*context, "first"), second_(*context, "second") {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const WindowShape first, context,
                      ConvolutionShape(first_.window, context->input(0).shape().dim_sizes(),
                                       first_.convolution.filter_sizes()));
    OP_REQUIRES_VALUE(
        const WindowShape second, context,
        DepthwiseShape(second_.window, first.OutputDims(), second_.convolution.filter_sizes()));
    OP_REQUIRES_OK(context,
                   second_.convolution.RunAfter(&first_.convolution, first, context, second));
  }

 private:
  struct Half {
    Half(const OpKernelConstruction& context, std::string_view attr)
        : Half(context.attrs().at(attr).func(), EnvironmentOf(&context).weights) {}
    Half(const NameAttrList& op, WeightCache* weights)
        : window(OrThrow(WindowAttrs::Parse(
              *OrThrow(MakeNodeInfoForInputs("", op.name, op.attrs, {DT_FLOAT}))))),
          convolution(op.attrs, weights) {}

    WindowAttrs window;
    FusedConvolution convolution;
  };

  Half first_;
  Half second_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv2D", ConvolutionTypes, ForwardKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("DepthwiseConv2dNative", FloatTypes,
                                 ForwardKernel<DepthwiseShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv2DBackpropInput", ConvolutionTypes,
                                 InputGradientKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv2DBackpropFilter", FloatTypes,
                                 FilterGradientKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("DepthwiseConv2dNativeBackpropInput", FloatTypes,
                                 InputGradientKernel<DepthwiseShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("DepthwiseConv2dNativeBackpropFilter", FloatTypes,
                                 FilterGradientKernel<DepthwiseShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv3D", FloatTypes, ForwardKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv3DBackpropInput", FloatTypes,
                                 InputGradientKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv3DBackpropInputV2", FloatTypes,
                                 InputGradientKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv3DBackpropFilter", FloatTypes,
                                 FilterGradientKernel<ConvolutionShape>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Conv3DBackpropFilterV2", FloatTypes,
                                 FilterGradientKernel<ConvolutionShape>);
REGISTER_KERNEL_BUILDER(Name("_FusedConv2D").Device(DEVICE_CPU), FusedConvOp<ConvolutionShape>);
REGISTER_KERNEL_BUILDER(Name("_FusedDepthwiseConv2dNative").Device(DEVICE_CPU),
                        FusedConvOp<DepthwiseShape>);
REGISTER_KERNEL_BUILDER(Name("_FusedConvPair").Device(DEVICE_CPU), FusedConvPairOp);

}  // namespace
}  // namespace graphrun
