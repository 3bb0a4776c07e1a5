// Convolution and pooling.
#include "ops/fused_linear_ops.h"
#include "ops/window_shapes.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

Dims SizesOf(ShapeHandle shape) {
  if (shape.rank() == kUnknownRank) return Dims(4, kUnknownDim);
  const PartialTensorShape partial = shape.ToPartialShape();
  return {partial.dim_sizes().begin(), partial.dim_sizes().end()};
}

Dims ImageSizes(const WindowAttrs& attrs, ShapeHandle shape) {
  return attrs.channels_first ? ToChannelsLast(SizesOf(shape)) : SizesOf(shape);
}

// An unknown batch stays the very dimension that it is in `batch_source`.
Status SetImageOutput(InferenceContext* c, const WindowAttrs& attrs, const Dims& sizes,
                      ShapeHandle batch_source) {
  c->set_output_shape(0, PartialTensorShape(attrs.channels_first ? ToChannelsFirst(sizes) : sizes));
  if (sizes.front() != kUnknownDim) return OkStatus();
  ShapeHandle output;
  TF_RETURN_IF_ERROR(c->ReplaceDim(c->output(0), 0, c->Dim(batch_source, 0), &output));
  c->set_output(0, output);
  return OkStatus();
}

Status InferFiltered(InferenceContext* c, FilterShapeFn shape_fn, DimsView filter) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      shape_fn(attrs, ImageSizes(attrs, c->input(0)), filter));
  return SetImageOutput(c, attrs, shape.OutputDims(), c->input(0));
}

template <FilterShapeFn kShapeFn>
Status FilteredShape(InferenceContext* c) {
  return InferFiltered(c, kShapeFn, SizesOf(c->input(1)));
}

template <FilterShapeFn kShapeFn>
Status FusedFilteredShape(InferenceContext* c) {
  return InferFiltered(c, kShapeFn, c->attrs().at("weights").tensor().shape().dim_sizes());
}

Status Conv2DBackpropInputShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  ShapeHandle input;
  TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(0, &input));
  const Dims filter = SizesOf(c->input(1));
  TF_ASSIGN_OR_RETURN(WindowShape shape, BackpropInputShape(attrs, ImageSizes(attrs, input), filter,
                                                            ImageSizes(attrs, c->input(2))));
  return SetImageOutput(c, attrs, shape.InputDims(), c->input(2));
}

template <bool kMayPoolChannels>
Status PooledShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      PoolShape(attrs, ImageSizes(attrs, c->input(0)), kMayPoolChannels));
  return SetImageOutput(c, attrs, shape.OutputDims(), c->input(0));
}

// The attrs that every convolution ends with.
void PlacementAttrs(OpDefBuilder& op) {
  op.Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
      .Attr("explicit_paddings: list(int) = []")
      .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
      .Attr("dilations: list(int) = [1, 1, 1, 1]");
}

REGISTER_OP("Conv2D")
    .Input("input: T")
    .Input("filter: T")
    .Output("output: T")
    .Attr("T: {half, bfloat16, float, double, int32}")
    .Attr("strides: list(int)")
    .Attr("use_cudnn_on_gpu: bool = true")
    .Apply(PlacementAttrs)
    .SetShapeFn(FilteredShape<ConvolutionShape>);

REGISTER_OP("DepthwiseConv2dNative")
    .Input("input: T")
    .Input("filter: T")
    .Output("output: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("strides: list(int)")
    .Apply(PlacementAttrs)
    .SetShapeFn(FilteredShape<DepthwiseShape>);

REGISTER_OP("Conv2DBackpropInput")
    .Input("input_sizes: int32")
    .Input("filter: T")
    .Input("out_backprop: T")
    .Output("output: T")
    .Attr("T: {half, bfloat16, float, double, int32}")
    .Attr("strides: list(int)")
    .Attr("use_cudnn_on_gpu: bool = true")
    .Apply(PlacementAttrs)
    .SetShapeFn(Conv2DBackpropInputShape);

REGISTER_OP("_FusedConv2D")
    .Apply(FusedLinearSignature)
    .Attr("strides: list(int)")
    .Apply(PlacementAttrs)
    .SetShapeFn(FusedFilteredShape<ConvolutionShape>);

REGISTER_OP("_FusedDepthwiseConv2dNative")
    .Apply(FusedLinearSignature)
    .Attr("strides: list(int)")
    .Apply(PlacementAttrs)
    .SetShapeFn(FusedFilteredShape<DepthwiseShape>);

REGISTER_OP("MaxPool")
    .Input("input: T")
    .Output("output: T")
    .Attr(
        "T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16, qint8} = "
        "DT_FLOAT")
    .Attr("ksize: list(int) >= 4")
    .Attr("strides: list(int) >= 4")
    .Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
    .Attr("explicit_paddings: list(int) = []")
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .SetShapeFn(PooledShape<true>);

REGISTER_OP("AvgPool")
    .Input("value: T")
    .Output("output: T")
    .Attr("ksize: list(int) >= 4")
    .Attr("strides: list(int) >= 4")
    .Attr("padding: {'SAME', 'VALID'}")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("T: {half, bfloat16, float, double}")
    .SetShapeFn(PooledShape<false>);

}  // namespace
}  // namespace graphrun
