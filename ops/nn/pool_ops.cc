// Pooling in two and three dimensions, and its gradients.
#include "ops/nn/window_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

template <bool kMayPoolChannels>
Status InferPooled(InferenceContext* c, const WindowAttrs& attrs) {
  TF_ASSIGN_OR_RETURN(const WindowShape shape,
                      PoolShape(attrs, ImageSizes(attrs, c->input(0)), kMayPoolChannels));
  return SetWindowOutputs(c, attrs, shape);
}

template <bool kMayPoolChannels>
Status PooledShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  return InferPooled<kMayPoolChannels>(c, attrs);
}

Status MaxPoolV2Shape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  const std::optional<Dims> ksize = c->input_integers(1);
  const std::optional<Dims> strides = c->input_integers(2);
  if (!ksize || !strides) {
    ShapeHandle input;
    TF_RETURN_IF_ERROR(c->WithRank(c->input(0), attrs.rank, &input));
    return SetImageOutputs(c, attrs, Dims(attrs.rank, kUnknownDim), input);
  }
  TF_RETURN_IF_ERROR(attrs.SetWindow(*ksize, *strides));
  return InferPooled</*kMayPoolChannels=*/true>(c, attrs);
}

template <int kRank>
Status ShapeOfOriginal(InferenceContext* c) {
  return shape_inference::UnchangedShapeWithRank(c, kRank);
}

template <int kRank>
Status SpelledShape(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(0, &shape));
  TF_RETURN_IF_ERROR(c->WithRank(shape, kRank, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

void Window2D(OpDefBuilder& op) {
  op.Attr("ksize: list(int) >= 4").Attr("strides: list(int) >= 4");
}
void PlainPadding(OpDefBuilder& op) { op.Attr("padding: {'SAME', 'VALID'}"); }
void Format2D(OpDefBuilder& op) { op.Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'"); }

void AnyPadding(OpDefBuilder& op) {
  op.Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}").Attr("explicit_paddings: list(int) = []");
}

void Placement3D(OpDefBuilder& op) {
  op.Attr("ksize: list(int) >= 5").Attr("strides: list(int) >= 5").Apply(PlainPadding);
  op.Attr("data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'");
}

void MaxPoolType(OpDefBuilder& op) {
  op.Attr(
      "T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16, qint8} = "
      "DT_FLOAT");
}

void MaxPoolGradArguments(OpDefBuilder& op) {
  op.Input("orig_input: T").Input("orig_output: T").Input("grad: T").Output("output: T");
  op.SetShapeFn(ShapeOfOriginal<4>);
}

REGISTER_OP("MaxPool")
    .Input("input: T")
    .Output("output: T")
    .Apply(MaxPoolType)
    .Apply(Window2D)
    .Apply(AnyPadding)
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .SetShapeFn(PooledShape<true>);

REGISTER_OP("MaxPoolV2")
    .Input("input: T")
    .Input("ksize: int32")
    .Input("strides: int32")
    .Output("output: T")
    .Apply(MaxPoolType)
    .Apply(PlainPadding)
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .SetShapeFn(MaxPoolV2Shape);

REGISTER_OP("MaxPoolGrad")
    .Apply(MaxPoolGradArguments)
    .Apply(Window2D)
    .Apply(AnyPadding)
    .Apply(Format2D)
    .Attr("T: realnumbertype = DT_FLOAT");

REGISTER_OP("MaxPoolGradV2")
    .Apply(MaxPoolGradArguments)
    .Input("ksize: int32")
    .Input("strides: int32")
    .Apply(PlainPadding)
    .Apply(Format2D)
    .Attr("T: realnumbertype = DT_FLOAT");

template <int kRank>
void MaxPoolGradGradArguments(OpDefBuilder& op) {
  op.Input("orig_input: T").Input("orig_output: T").Input("grad: T").Output("output: T");
  op.SetShapeFn([](InferenceContext* c) -> Status {
    ShapeHandle shape;
    TF_RETURN_IF_ERROR(c->WithRank(c->input(1), kRank, &shape));
    c->set_output(0, shape);
    return OkStatus();
  });
}

REGISTER_OP("MaxPoolGradGrad")
    .Apply(MaxPoolGradGradArguments<4>)
    .Apply(Window2D)
    .Apply(PlainPadding)
    .Apply(Format2D)
    .Attr("T: realnumbertype");

REGISTER_OP("MaxPoolGradGradV2")
    .Apply(MaxPoolGradGradArguments<4>)
    .Input("ksize: int32")
    .Input("strides: int32")
    .Apply(PlainPadding)
    .Apply(Format2D)
    .Attr("T: realnumbertype");

REGISTER_OP("MaxPool3DGradGrad")
    .Apply(MaxPoolGradGradArguments<5>)
    .Apply(Placement3D)
    .Attr("T: realnumbertype");

// Here and in the gradient, only TensorFlow 1.1 had a default for T.
REGISTER_OP("MaxPoolWithArgmax")
    .Input("input: T")
    .Output("output: T")
    .Output("argmax: Targmax")
    .Apply(Window2D)
    .Attr("Targmax: {int32, int64} = DT_INT64")
    .Apply(PlainPadding)
    .Attr("include_batch_in_index: bool = false")
    .Attr("T: realnumbertype = DT_FLOAT")
    .SetShapeFn(PooledShape<false>);

REGISTER_OP("MaxPoolGradWithArgmax")
    .Input("input: T")
    .Input("grad: T")
    .Input("argmax: Targmax")
    .Output("output: T")
    .Apply(Window2D)
    .Apply(PlainPadding)
    .Attr("include_batch_in_index: bool = false")
    .Attr("Targmax: {int32, int64}")
    .Attr("T: realnumbertype = DT_FLOAT")
    .SetShapeFn(ShapeOfOriginal<4>);

REGISTER_OP("AvgPool")
    .Input("value: T")
    .Output("output: T")
    .Apply(Window2D)
    .Apply(PlainPadding)
    .Apply(Format2D)
    .Attr("T: {half, bfloat16, float, double}")
    .SetShapeFn(PooledShape<false>);

REGISTER_OP("AvgPoolGrad")
    .Input("orig_input_shape: int32")
    .Input("grad: T")
    .Output("output: T")
    .Apply(Window2D)
    .Apply(PlainPadding)
    .Apply(Format2D)
    .Attr("T: {half, bfloat16, float, double}")
    .SetShapeFn(SpelledShape<4>);

// For these four, TensorFlow 1.1 allowed T to be any number.
REGISTER_OP("MaxPool3D")
    .Input("input: T")
    .Output("output: T")
    .Apply(Placement3D)
    .Attr("T: numbertype")
    .SetShapeFn(PooledShape<false>);

REGISTER_OP("MaxPool3DGrad")
    .Input("orig_input: TInput")
    .Input("orig_output: TInput")
    .Input("grad: T")
    .Output("output: T")
    .Apply(Placement3D)
    .Attr("T: numbertype = DT_FLOAT")
    .Attr("TInput: {half, bfloat16, float} = DT_FLOAT")
    .SetShapeFn(ShapeOfOriginal<5>);

REGISTER_OP("AvgPool3D")
    .Input("input: T")
    .Output("output: T")
    .Apply(Placement3D)
    .Attr("T: numbertype")
    .SetShapeFn(PooledShape<false>);

REGISTER_OP("AvgPool3DGrad")
    .Input("orig_input_shape: int32")
    .Input("grad: T")
    .Output("output: T")
    .Apply(Placement3D)
    .Attr("T: numbertype")
    .SetShapeFn(SpelledShape<5>);

}  // namespace
}  // namespace graphrun
