// The CPU kernels of the contractions and convolutions that have constant weights.
#include "kernels/nn/packed_ops.h"

#include "kernels/cpu/fused_convolution.h"

namespace graphrun {
namespace {

class ConvolutionPairOp final : public FusedKernel {
 public:
  explicit ConvolutionPairOp(OpKernelConstruction* context)
      : FusedKernel(context),
        first_(context->attrs().at("first").func().attrs, EnvironmentOf(context)),
        second_(context->attrs().at("second").func().attrs, EnvironmentOf(context)) {}

 private:
  struct Half {
    Half(const AttrMap& attrs, const KernelEnvironment& environment)
        : window(attrs), padding(attrs, environment.weights), convolution(attrs, environment) {}

    PackedWindow window;
    PaddingRule padding;
    FusedConvolution convolution;
  };

  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const auto first = first_.window.Slide(context->input(0).shape().dim_sizes());
    if (!first || !TensorShape(first->OutputDims()).Validate().ok()) return false;
    const auto second = second_.window.Slide(first->OutputDims());
    if (!second || !first_.padding.MaySkip() || !second_.padding.MaySkip()) return false;
    return second_.convolution.TryAfter(&first_.convolution, *first, context, *second);
  }

  Half first_;
  Half second_;
};

REGISTER_KERNEL_BUILDER(Name("_PackedContraction").Device(DEVICE_CPU),
                        PackedContractionOp<FusedConvolution>);
REGISTER_KERNEL_BUILDER(Name("_PackedConvolution").Device(DEVICE_CPU),
                        PackedConvolutionOp<FusedConvolution>);
REGISTER_KERNEL_BUILDER(Name("_PackedConvolution3D").Device(DEVICE_CPU),
                        PackedConvolutionOp<FusedConvolution>);
REGISTER_KERNEL_BUILDER(Name("_ConvolutionPair").Device(DEVICE_CPU), ConvolutionPairOp);

}  // namespace
}  // namespace graphrun
