// Convolutions of images that are first mirrored at their edges, and before that perhaps resized.
// TensorFlow's tools for inference write them.
#include "ops/array/pad_shapes.h"
#include "ops/image/resize_shapes.h"
#include "ops/nn/window_inference.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

Status InferPaddedConvolution(shape_inference::InferenceContext* context) {
  SymbolicContext c(context);
  const int filter = c.num_inputs() - 1;
  TF_ASSIGN_OR_RETURN(SymbolicShape images, c.shape(0).WithRank("input", 4));
  if (c.num_inputs() == 4) {
    TF_ASSIGN_OR_RETURN(images, ResizeShape(images, c.operand(1)));
  }
  TF_ASSIGN_OR_RETURN(images,
                      MirrorPadShape(images, c.operand(filter - 1), MirrorPadGap(c.attrs())));
  Dims sizes = images.sizes();
  for (int64_t& size : sizes) size = std::max(size, kUnknownDim);
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(context->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      ConvolutionShape(attrs, sizes, SizesOf(attrs, context->input(filter))));
  return SetImageOutputs(context, attrs, shape.OutputDims(), context->input(0));
}

void PaddedConvolutionSignature(OpDefBuilder& op) {
  op.Input("paddings: int32")
      .Input("filter: T")
      .Output("output: T")
      .Attr("mode: {'REFLECT', 'SYMMETRIC'}")
      .Attr("strides: list(int)")
      .Attr("padding: {'SAME', 'VALID'}")
      .Trait(trait::Layer{})
      .SetShapeFn(InferPaddedConvolution);
}

REGISTER_OP("FusedPadConv2D")
    .Input("input: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Apply(PaddedConvolutionSignature);

REGISTER_OP("FusedResizeAndPadConv2D")
    .Input("input: T")
    .Input("size: int32")
    .Attr("T: {half, float, double}")
    .Attr("resize_align_corners: bool = false")
    .Apply(PaddedConvolutionSignature);

}  // namespace
}  // namespace graphrun
