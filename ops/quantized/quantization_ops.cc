// Ops on quantised tensors, each of which travels with the minimum and maximum that it spans.
#include "ops/array/concat_shapes.h"
#include "ops/array/reshape_shapes.h"
#include "ops/linalg/matmul_shapes.h"
#include "ops/nn/window_inference.h"
#include "ops/quantized/quantization_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

constexpr char kModeAttr[] = "mode: {'MIN_COMBINED', 'MIN_FIRST', 'SCALED'} = 'MIN_COMBINED'";

StatusOr<SymbolicShapes> ConvertedShapes(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape range,
                      RangeShape(c.shape(0), c.attr("axis").i(), c.shape(1), c.shape(2)));
  if (c.num_outputs() == 1) return SymbolicShapes{c.shape(0)};
  return SymbolicShapes{c.shape(0), range, range};
}

// `kValuesShape` sets output 0. Inputs from `kFirstRange` on, and the last two outputs, are ranges.
template <Status (*kValuesShape)(InferenceContext*), int kFirstRange>
Status WithRanges(InferenceContext* c) {
  SymbolicContext symbolic(c);
  for (int i = kFirstRange; i < c->num_inputs(); ++i) {
    TF_RETURN_IF_ERROR(ExpectLenientScalar("the limit of a range", symbolic.shape(i)));
  }
  TF_RETURN_IF_ERROR(kValuesShape(c));
  c->set_output(c->num_outputs() - 2, c->Scalar());
  c->set_output(c->num_outputs() - 1, c->Scalar());
  return OkStatus();
}

Status ConvolvedShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(
      const WindowShape shape,
      ConvolutionShape(attrs, ImageSizes(attrs, c->input(0)), SizesOf(attrs, c->input(1))));
  return SetWindowOutputs(c, attrs, shape);
}

Status PooledShape(InferenceContext* c) {
  TF_ASSIGN_OR_RETURN(const WindowAttrs attrs, WindowAttrs::Parse(c->node()));
  TF_ASSIGN_OR_RETURN(const WindowShape shape, PoolShape(attrs, ImageSizes(attrs, c->input(0)),
                                                         /*may_pool_channels=*/false));
  return SetWindowOutputs(c, attrs, shape);
}

Status MultipliedShape(InferenceContext* c) {
  shape_inference::ShapeHandle a;
  shape_inference::ShapeHandle b;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 2, &a));
  TF_RETURN_IF_ERROR(c->WithRank(c->input(1), 2, &b));
  TF_ASSIGN_OR_RETURN(const MatMulShape shape,
                      ProductShape(MatMulAttrs::Parse(c->node()), a.ToPartialShape().dim_sizes(),
                                   b.ToPartialShape().dim_sizes()));
  c->set_output_shape(0, PartialTensorShape(shape.OutputDims()));
  return OkStatus();
}

Status ReshapedShape(InferenceContext* context) {
  SymbolicContext c(context);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ReshapeShape(c.shape(0), c.operand(1)));
  c.SetOutput(0, shape);
  return OkStatus();
}

Status BiasedCodesShape(InferenceContext* context) {
  SymbolicContext c(context);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, QuantizedBiasAddShape(c.shape(0), c.shape(1)));
  c.SetOutput(0, shape);
  return OkStatus();
}

StatusOr<SymbolicShapes> JoinedCodesShapes(SymbolicContext& c) {
  const int count = (c.num_inputs() - 1) / 3;
  for (int i = 1 + count; i < c.num_inputs(); ++i) {
    TF_RETURN_IF_ERROR(ExpectLenientScalar("the limit of a range", c.shape(i)));
  }
  const auto shape_at = [&c](int i) { return c.shape(1 + i); };
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ConcatShape(count, shape_at, c.operand(0)));
  return SymbolicShapes{shape, Dims{}, Dims{}};
}

void Activation(OpDefBuilder& op) {
  op.Input("min_features: float")
      .Input("max_features: float")
      .Output("activations: out_type")
      .Output("min_activations: float")
      .Output("max_activations: float")
      .Attr("Tinput: quantizedtype")
      .Attr("out_type: quantizedtype = DT_QUINT8")
      .SetShapeFn(WithRanges<shape_inference::UnchangedShape, 1>);
}

void OutputRange(OpDefBuilder& op) { op.Output("output_min: float").Output("output_max: float"); }

REGISTER_OP("QuantizeV2")
    .Input("input: float")
    .Input("min_range: float")
    .Input("max_range: float")
    .Output("output: T")
    .Apply(OutputRange)
    .Attr("T: quantizedtype")
    .Attr(kModeAttr)
    .Attr("round_mode: {'HALF_AWAY_FROM_ZERO', 'HALF_TO_EVEN'} = 'HALF_AWAY_FROM_ZERO'")
    .Attr("narrow_range: bool = false")
    .Attr("axis: int = -1")
    .Attr("ensure_minimum_range: float = 0.01")
    .SetShapeFn(SymbolicShapesFn(ConvertedShapes));

REGISTER_OP("Dequantize")
    .Input("input: T")
    .Input("min_range: float")
    .Input("max_range: float")
    .Output("output: dtype")
    .Attr("T: quantizedtype")
    .Attr(kModeAttr)
    .Attr("narrow_range: bool = false")
    .Attr("axis: int = -1")
    .Attr("dtype: {bfloat16, float} = DT_FLOAT")
    .SetShapeFn(SymbolicShapesFn(ConvertedShapes));

REGISTER_OP("Requantize")
    .Input("input: Tinput")
    .Input("input_min: float")
    .Input("input_max: float")
    .Input("requested_output_min: float")
    .Input("requested_output_max: float")
    .Output("output: out_type")
    .Apply(OutputRange)
    .Attr("Tinput: quantizedtype")
    .Attr("out_type: quantizedtype")
    .SetShapeFn(WithRanges<shape_inference::UnchangedShape, 1>);

REGISTER_OP("QuantizeDownAndShrinkRange")
    .Input("input: Tinput")
    .Input("input_min: float")
    .Input("input_max: float")
    .Output("output: out_type")
    .Apply(OutputRange)
    .Attr("Tinput: quantizedtype")
    .Attr("out_type: quantizedtype")
    .SetShapeFn(WithRanges<shape_inference::UnchangedShape, 1>);

REGISTER_OP("RequantizationRange")
    .Input("input: Tinput")
    .Input("input_min: float")
    .Input("input_max: float")
    .Apply(OutputRange)
    .Attr("Tinput: quantizedtype")
    .SetShapeFn(WithRanges<shape_inference::ScalarShape, 1>);

REGISTER_OP("QuantizedConv2D")
    .Input("input: Tinput")
    .Input("filter: Tfilter")
    .Input("min_input: float")
    .Input("max_input: float")
    .Input("min_filter: float")
    .Input("max_filter: float")
    .Output("output: out_type")
    .Output("min_output: float")
    .Output("max_output: float")
    .Attr("Tinput: quantizedtype")
    .Attr("Tfilter: quantizedtype")
    .Attr("out_type: quantizedtype = DT_QINT32")
    .Attr("strides: list(int)")
    .Attr("padding: {'SAME', 'VALID'}")
    .Attr("dilations: list(int) = [1, 1, 1, 1]")
    .Trait(trait::Layer{})
    .SetShapeFn(WithRanges<ConvolvedShape, 2>);

REGISTER_OP("QuantizedMatMul")
    .Input("a: T1")
    .Input("b: T2")
    .Input("min_a: float")
    .Input("max_a: float")
    .Input("min_b: float")
    .Input("max_b: float")
    .Output("out: Toutput")
    .Output("min_out: float")
    .Output("max_out: float")
    .Attr("T1: quantizedtype")
    .Attr("T2: quantizedtype")
    .Attr("Toutput: quantizedtype = DT_QINT32")
    .Attr("transpose_a: bool = false")
    .Attr("transpose_b: bool = false")
    .Attr("Tactivation: quantizedtype = DT_QUINT8")
    .Trait(trait::Layer{})
    .SetShapeFn(WithRanges<MultipliedShape, 2>);

void CombinesCodes(OpDefBuilder& op) {
  op.Input("x: T1")
      .Input("y: T2")
      .Input("min_x: float")
      .Input("max_x: float")
      .Input("min_y: float")
      .Input("max_y: float")
      .Output("z: Toutput")
      .Output("min_z: float")
      .Output("max_z: float")
      .Attr("T1: quantizedtype")
      .Attr("T2: quantizedtype")
      .Attr("Toutput: quantizedtype = DT_QINT32")
      .SetShapeFn(WithRanges<shape_inference::BroadcastBinaryOpShapeFn, 2>);
}

REGISTER_OP("QuantizedAdd").Apply(CombinesCodes);
REGISTER_OP("QuantizedMul").Apply(CombinesCodes);

REGISTER_OP("QuantizedBiasAdd")
    .Input("input: T1")
    .Input("bias: T2")
    .Input("min_input: float")
    .Input("max_input: float")
    .Input("min_bias: float")
    .Input("max_bias: float")
    .Output("output: out_type")
    .Output("min_out: float")
    .Output("max_out: float")
    .Attr("T1: quantizedtype")
    .Attr("T2: quantizedtype")
    .Attr("out_type: quantizedtype")
    .SetShapeFn(WithRanges<BiasedCodesShape, 2>);

REGISTER_OP("QuantizedRelu").Input("features: Tinput").Apply(Activation);
REGISTER_OP("QuantizedRelu6").Input("features: Tinput").Apply(Activation);
REGISTER_OP("QuantizedReluX").Input("features: Tinput").Input("max_value: float").Apply(Activation);

void PoolsCodes(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("min_input: float")
      .Input("max_input: float")
      .Output("output: T")
      .Output("min_output: float")
      .Output("max_output: float")
      .Attr("T: quantizedtype")
      .Attr("ksize: list(int)")
      .Attr("strides: list(int)")
      .Attr("padding: {'SAME', 'VALID'}")
      .SetShapeFn(WithRanges<PooledShape, 1>);
}

REGISTER_OP("QuantizedMaxPool").Apply(PoolsCodes);
REGISTER_OP("QuantizedAvgPool").Apply(PoolsCodes);

REGISTER_OP("QuantizedConcat")
    .Input("concat_dim: int32")
    .Input("values: N * T")
    .Input("input_mins: N * float")
    .Input("input_maxes: N * float")
    .Output("output: T")
    .Apply(OutputRange)
    .Attr("N: int >= 2")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn(JoinedCodesShapes));

REGISTER_OP("QuantizedReshape")
    .Input("tensor: T")
    .Input("shape: Tshape")
    .Input("input_min: float")
    .Input("input_max: float")
    .Output("output: T")
    .Apply(OutputRange)
    .Attr("T: type")
    .Attr("Tshape: {int32, int64} = DT_INT32")
    .SetShapeFn(WithRanges<ReshapedShape, 2>);

}  // namespace
}  // namespace graphrun
