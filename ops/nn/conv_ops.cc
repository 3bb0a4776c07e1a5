// Convolution in two and three dimensions, and its gradients.
#include "ops/nn/window_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// The shape that input `index` spells or, in the first 3-D gradients, has.
StatusOr<ShapeHandle> GivenShape(InferenceContext* c, int index) {
  ShapeHandle shape = c->input(index);
  if (SpellsSizes(c->node(), index)) TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(index, &shape));
  return shape;
}

template <FilterShapeFn kShapeFn>
Status FilteredShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      kShapeFn(attrs, ImageSizes(attrs, c->input(0)), SizesOf(attrs, c->input(1))));
  return SetWindowOutputs(c, attrs, shape);
}

template <FilterShapeFn kShapeFn>
Status InputGradientShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const ShapeHandle input, GivenShape(c, 0));
  TF_ASSIGN_OR_RETURN(
      const WindowShape shape,
      BackpropInputShape(kShapeFn, attrs, ImageSizes(attrs, input), SizesOf(attrs, c->input(1)),
                         ImageSizes(attrs, c->input(2))));
  return SetImageOutputs(c, attrs, shape.InputDims(), c->input(2));
}

template <FilterShapeFn kShapeFn>
Status FilterGradientShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const ShapeHandle given, GivenShape(c, 1));
  const Dims filter = SizesOf(attrs, given);
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      kShapeFn(attrs, ImageSizes(attrs, c->input(0)), filter));
  c->set_output_shape(0, PartialTensorShape(filter));
  return shape.CheckOutput("the gradient", ImageSizes(attrs, c->input(2)));
}

template <FilterShapeFn kShapeFn>
std::optional<ConvolutionWindow> WindowOf(const NodeInfo& node, const TensorShape& filter) {
  const StatusOr<WindowAttrs> attrs = WindowAttrs::Parse(node);
  if (!attrs.ok() || attrs->channels_first) return std::nullopt;
  const StatusOr<WindowShape> shape =
      kShapeFn(*attrs, Dims(attrs->rank, kUnknownDim), filter.dim_sizes());
  if (!shape.ok()) return std::nullopt;
  ConvolutionWindow window{.channels = std::max<int64_t>(shape->in_channels, 0),
                           .pads_to_same = attrs->padding == Padding::kSame};
  for (const WindowAxis& axis : shape->AllAxes()) {
    window.filter.AddDim(axis.taps);
    window.strides.push_back(axis.stride);
    window.dilations.push_back(axis.dilation);
    window.paddings.insert(window.paddings.end(), {axis.pad_before, axis.pad_after});
  }
  window.filter.AddDim(filter.dim_size(attrs->rank - 2) / shape->groups);
  window.filter.AddDim(shape->out_channels);
  return window;
}

template <FilterShapeFn kShapeFn>
void Convolves(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("filter: T")
      .Output("output: T")
      .Trait(trait::Convolution{WindowOf<kShapeFn>})
      .SetShapeFn(FilteredShape<kShapeFn>);
}

void GradientArguments(OpDefBuilder& op) {
  op.Input("out_backprop: T").Output("output: T").Trait(trait::Costly{});
}

// The attrs that every 2-D convolution ends with.
void PlacementAttrs(OpDefBuilder& op) {
  op.Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
      .Attr("explicit_paddings: list(int) = []")
      .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
      .Attr("dilations: list(int) = [1, 1, 1, 1]");
}

void Conv2DAttrs(OpDefBuilder& op) {
  op.Attr("strides: list(int)").Attr("use_cudnn_on_gpu: bool = true").Apply(PlacementAttrs);
}

void DepthwiseAttrs(OpDefBuilder& op) {
  op.Attr("T: {half, bfloat16, float, double}").Attr("strides: list(int)").Apply(PlacementAttrs);
}

// TensorFlow 1.1 allowed T to be any number.
void Conv3DAttrs(OpDefBuilder& op) {
  op.Attr("T: numbertype")
      .Attr("strides: list(int) >= 5")
      .Attr("padding: {'SAME', 'VALID'}")
      .Attr("data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'")
      .Attr("dilations: list(int) = [1, 1, 1, 1, 1]");
}

// They take a whole tensor where its shape would do.
void FirstConv3DGradient(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("filter: T")
      .Apply(GradientArguments)
      .Attr("T: numbertype")
      .Attr("strides: list(int) >= 5")
      .Attr("padding: {'SAME', 'VALID'}")
      .Attr("dilations: list(int) = [1, 1, 1, 1, 1]");
}

REGISTER_OP("Conv2D")
    .Apply(Convolves<ConvolutionShape>)
    .Attr("T: {half, bfloat16, float, double, int32}")
    .Apply(Conv2DAttrs);

REGISTER_OP("Conv2DBackpropInput")
    .Input("input_sizes: int32")
    .Input("filter: T")
    .Apply(GradientArguments)
    .Attr("T: {half, bfloat16, float, double, int32}")
    .Apply(Conv2DAttrs)
    .SetShapeFn(InputGradientShape<ConvolutionShape>);

REGISTER_OP("Conv2DBackpropFilter")
    .Input("input: T")
    .Input("filter_sizes: int32")
    .Apply(GradientArguments)
    .Attr("T: {half, bfloat16, float, double}")
    .Apply(Conv2DAttrs)
    .SetShapeFn(FilterGradientShape<ConvolutionShape>);

REGISTER_OP("DepthwiseConv2dNative").Apply(Convolves<DepthwiseShape>).Apply(DepthwiseAttrs);

REGISTER_OP("DepthwiseConv2dNativeBackpropInput")
    .Input("input_sizes: int32")
    .Input("filter: T")
    .Apply(GradientArguments)
    .Apply(DepthwiseAttrs)
    .SetShapeFn(InputGradientShape<DepthwiseShape>);

REGISTER_OP("DepthwiseConv2dNativeBackpropFilter")
    .Input("input: T")
    .Input("filter_sizes: int32")
    .Apply(GradientArguments)
    .Apply(DepthwiseAttrs)
    .SetShapeFn(FilterGradientShape<DepthwiseShape>);

REGISTER_OP("Conv3D").Apply(Convolves<ConvolutionShape>).Apply(Conv3DAttrs);

REGISTER_OP("Conv3DBackpropInput")
    .Apply(FirstConv3DGradient)
    .Deprecated(10, "use Conv3DBackpropInputV2")
    .SetShapeFn(InputGradientShape<ConvolutionShape>);

REGISTER_OP("Conv3DBackpropFilter")
    .Apply(FirstConv3DGradient)
    .Deprecated(10, "use Conv3DBackpropFilterV2")
    .SetShapeFn(FilterGradientShape<ConvolutionShape>);

REGISTER_OP("Conv3DBackpropInputV2")
    .Input("input_sizes: Tshape")
    .Input("filter: T")
    .Apply(GradientArguments)
    .Apply(Conv3DAttrs)
    .Attr("Tshape: {int32, int64} = DT_INT32")
    .SetShapeFn(InputGradientShape<ConvolutionShape>);

REGISTER_OP("Conv3DBackpropFilterV2")
    .Input("input: T")
    .Input("filter_sizes: int32")
    .Apply(GradientArguments)
    .Apply(Conv3DAttrs)
    .SetShapeFn(FilterGradientShape<ConvolutionShape>);

}  // namespace
}  // namespace graphrun
