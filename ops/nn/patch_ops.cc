// Ops that slide a window over images, other than convolution and pooling.
#include "ops/nn/window_inference.h"

namespace graphrun {
namespace {

Status InferPatches(shape_inference::InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape, PatchesShape(attrs, ImageSizes(attrs, c->input(0))));
  return SetWindowOutputs(c, attrs, shape);
}

REGISTER_OP("ExtractImagePatches")
    .Input("images: T")
    .Output("patches: T")
    .Attr("ksizes: list(int) >= 4")
    .Attr("strides: list(int) >= 4")
    .Attr("rates: list(int) >= 4")
    .Attr("T: {realnumbertype, complex64, complex128, bool}")
    .Attr("padding: {'SAME', 'VALID'}")
    .SetShapeFn(InferPatches);

REGISTER_OP("ExtractVolumePatches")
    .Input("input: T")
    .Output("patches: T")
    .Attr("ksizes: list(int) >= 5")
    .Attr("strides: list(int) >= 5")
    .Attr("T: realnumbertype")
    .Attr("padding: {'SAME', 'VALID'}")
    .SetShapeFn(InferPatches);

Status InferDilation(shape_inference::InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  const Dims filter =
      c->RankKnown(c->input(1)) ? SizesOf(attrs, c->input(1)) : Dims(3, kUnknownDim);
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      DilationShape(attrs, ImageSizes(attrs, c->input(0)), filter));
  if (c->num_inputs() == 2) return SetWindowOutputs(c, attrs, shape);
  c->set_output(0, c->input(c->node().op.ends_with("Filter") ? 1 : 0));
  return shape.CheckOutput("the gradient", ImageSizes(attrs, c->input(2)));
}

void DilationSignature(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("filter: T")
      .Attr("T: realnumbertype")
      .Attr("strides: list(int) >= 4")
      .Attr("rates: list(int) >= 4")
      .Attr("padding: {'SAME', 'VALID'}")
      .SetShapeFn(InferDilation);
}

REGISTER_OP("Dilation2D").Apply(DilationSignature).Output("output: T");

REGISTER_OP("Dilation2DBackpropInput")
    .Apply(DilationSignature)
    .Input("out_backprop: T")
    .Output("in_backprop: T");

REGISTER_OP("Dilation2DBackpropFilter")
    .Apply(DilationSignature)
    .Input("out_backprop: T")
    .Output("filter_backprop: T");

}  // namespace
}  // namespace graphrun
