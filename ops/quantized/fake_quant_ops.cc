// Ops that round floats to the levels that a quantised tensor would have, and their gradients.
#include "ops/quantized/quantization_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

void LevelAttrs(OpDefBuilder& op) {
  op.Attr("num_bits: int = 8").Attr("narrow_range: bool = false");
}

void RangeAttrs(OpDefBuilder& op) {
  op.Attr("min: float = -6").Attr("max: float = 6").Apply(LevelAttrs);
}

template <bool kIsPerChannel>
void WithRangeInputs(OpDefBuilder& op) {
  op.Input("inputs: float")
      .Input("min: float")
      .Input("max: float")
      .Output("outputs: float")
      .Apply(LevelAttrs)
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
        TF_RETURN_IF_ERROR(
            FakeRangeShape(c.shape(0), kIsPerChannel, c.shape(1), c.shape(2)).status());
        return c.shape(0);
      }));
}

template <bool kIsPerChannel>
void GradientWithRangeInputs(OpDefBuilder& op) {
  op.Input("gradients: float")
      .Input("inputs: float")
      .Input("min: float")
      .Input("max: float")
      .Output("backprops_wrt_input: float")
      .Output("backprop_wrt_min: float")
      .Output("backprop_wrt_max: float")
      .Apply(LevelAttrs)
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape values,
                            MergeShapes("gradients", c.shape(0), c.shape(1)));
        TF_ASSIGN_OR_RETURN(const SymbolicShape range,
                            FakeRangeShape(values, kIsPerChannel, c.shape(2), c.shape(3)));
        return SymbolicShapes{values, range, range};
      }));
}

REGISTER_OP("FakeQuantWithMinMaxArgs")
    .Input("inputs: float")
    .Output("outputs: float")
    .Apply(RangeAttrs)
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("FakeQuantWithMinMaxArgsGradient")
    .Input("gradients: float")
    .Input("inputs: float")
    .Output("backprops: float")
    .Apply(RangeAttrs)
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("FakeQuantWithMinMaxVars").Apply(WithRangeInputs</*kIsPerChannel=*/false>);
REGISTER_OP("FakeQuantWithMinMaxVarsPerChannel").Apply(WithRangeInputs</*kIsPerChannel=*/true>);
REGISTER_OP("FakeQuantWithMinMaxVarsGradient")
    .Apply(GradientWithRangeInputs</*kIsPerChannel=*/false>);
REGISTER_OP("FakeQuantWithMinMaxVarsPerChannelGradient")
    .Apply(GradientWithRangeInputs</*kIsPerChannel=*/true>);

}  // namespace
}  // namespace graphrun
