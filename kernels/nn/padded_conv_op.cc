// FusedPadConv2D and FusedResizeAndPadConv2D, as the steps that their names list.
#include "kernels/cpu/resample.h"
#include "kernels/nn/centered_convolution.h"
#include "kernels/nn/window_op.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/array/pad_shapes.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

class PaddedConvOp final : public WindowOp {
 public:
  explicit PaddedConvOp(OpKernelConstruction* context) : WindowOp(context) {
    OP_REQUIRES_VALUE(
        NodeInfoPtr pad, context,
        MakeNodeInfoForInputs(name(), "MirrorPad", {{"mode", node().attrs.at("mode")}},
                              {input_type(0), DT_INT32}));
    OP_REQUIRES_VALUE(const KernelDef* def, context, FindKernel(*pad, DEVICE_CPU));
    OP_REQUIRES_VALUE(pad_, context, CreateKernel(*def, std::move(pad), EnvironmentOf(context)));
  }

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  Status Run(OpKernelContext* context) {
    const Tensor& paddings = context->input(num_inputs() - 2);
    const Tensor& filter = context->input(num_inputs() - 1);
    TF_ASSIGN_OR_RETURN(const Tensor images, Resized(context));
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> padded,
                        RunKernel(pad_.get(), {images, paddings}, StepOf(context).buffer_pool()));
    TF_ASSIGN_OR_RETURN(
        const WindowShape shape,
        ConvolutionShape(window(), padded[0].shape().dim_sizes(), filter.shape().dim_sizes()));
    if (shape.batch != images.dim_size(0) || shape.in_channels != images.dim_size(3)) {
      return errors::InvalidArgument("the batch and the channels cannot be padded");
    }
    TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape.OutputDims()));
    return ConvolveCentered(&convolver_, window().padding, shape, padded[0], filter, output,
                            StepOf(context).buffer_pool());
  }

  StatusOr<Tensor> Resized(OpKernelContext* context) const {
    const Tensor& images = context->input(0);
    if (num_inputs() < 4) return images;
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ResizeShape(images.shape(), context->input(1)));
    const ResizeAlignment alignment = node().attrs.at("resize_align_corners").b()
                                          ? ResizeAlignment::kCornerPixels
                                          : ResizeAlignment::kFirstPixel;
    return Resample(context, {LinearTaps, alignment}, images, shape.ToTensorShape());
  }

  std::unique_ptr<OpKernel> pad_;
  Convolver convolver_{Convolver::Direction::kForward};
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("FusedPadConv2D", FloatTypes, PaddedConvOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("FusedResizeAndPadConv2D", FloatTypes, PaddedConvOp);

}  // namespace
}  // namespace graphrun
