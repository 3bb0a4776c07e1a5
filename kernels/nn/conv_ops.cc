// The CPU kernels of convolution and its gradients.
#include "kernels/nn/conv_ops.h"

#include "kernels/cpu/convolution.h"
#include "kernels/cpu/patch_convolution.h"
#include "kernels/via_float.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// Runs `kForDoubles`, or an `Algorithm` that is constructed from `kArguments`, and counts its work.
template <auto kForDoubles, typename Algorithm, auto... kArguments>
class CpuEngine {
 public:
  Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& first,
             const Tensor& second, Tensor* result) {
    StepOf(context).run()->multiply_adds += MultiplyAddsOf(shape);
    if (result->dtype() == DT_DOUBLE) {
      kForDoubles(shape, first, second, result);
      return OkStatus();
    }
    return algorithm_.Run(shape, first, second, result, StepOf(context).buffer_pool());
  }

 private:
  Algorithm algorithm_{kArguments...};
};

template <FilterShapeFn kShapeFn>
using ForwardKernel =
    ConvOp<kShapeFn, CpuEngine<ConvolveDoubles, Convolver, Convolver::Direction::kForward>>;

template <FilterShapeFn kShapeFn>
using InputGradientKernel = ConvBackpropInputOp<
    kShapeFn, CpuEngine<InputGradientOfDoubles, Convolver, Convolver::Direction::kBackward>>;

template <FilterShapeFn kShapeFn>
using FilterGradientKernel =
    ConvBackpropFilterOp<kShapeFn, CpuEngine<FilterGradientOfDoubles, FilterCorrelator>>;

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

}  // namespace
}  // namespace graphrun
