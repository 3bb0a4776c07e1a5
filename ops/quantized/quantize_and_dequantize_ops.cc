// Ops that round floats to multiples of a step, as symmetric quantisation would.
#include "ops/quantized/quantization_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

constexpr char kRoundedTypes[] = "T: {bfloat16, half, float, double}";

void RoundedInRange(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("input_min: T")
      .Input("input_max: T")
      .Output("output: T")
      .Attr("signed_input: bool = true")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
        if (c.attr("range_given").b()) {
          TF_RETURN_IF_ERROR(
              RangeShape(c.shape(0), c.attr("axis").i(), c.shape(1), c.shape(2)).status());
        }
        return c.shape(0);
      }));
}

void RoundedWithBitsAttr(OpDefBuilder& op) {
  op.Apply(RoundedInRange)
      .Attr("num_bits: int = 8")
      .Attr("range_given: bool = false")
      .Attr(kRoundedTypes)
      .Attr("round_mode: {'HALF_TO_EVEN', 'HALF_UP'} = 'HALF_TO_EVEN'")
      .Attr("narrow_range: bool = false")
      .Attr("axis: int = -1");
}

REGISTER_OP("QuantizeAndDequantize")
    .Input("input: T")
    .Output("output: T")
    .Attr("signed_input: bool = true")
    .Attr("num_bits: int = 8")
    .Attr("range_given: bool = false")
    .Attr("input_min: float = 0")
    .Attr("input_max: float = 0")
    .Attr(kRoundedTypes)
    .Deprecated(22, "use QuantizeAndDequantizeV2")
    .SetShapeFn(shape_inference::UnchangedShape);

// These two differ in their gradients alone.
REGISTER_OP("QuantizeAndDequantizeV2").Apply(RoundedWithBitsAttr);
REGISTER_OP("QuantizeAndDequantizeV4").Apply(RoundedWithBitsAttr);

REGISTER_OP("QuantizeAndDequantizeV3")
    .Apply(RoundedInRange)
    .Input("num_bits: int32")
    .Attr("range_given: bool = true")
    .Attr(kRoundedTypes)
    .Attr("narrow_range: bool = false")
    .Attr("axis: int = -1");

REGISTER_OP("QuantizeAndDequantizeV4Grad")
    .Input("gradients: T")
    .Input("input: T")
    .Input("input_min: T")
    .Input("input_max: T")
    .Output("input_backprop: T")
    .Output("input_min_backprop: T")
    .Output("input_max_backprop: T")
    .Attr(kRoundedTypes)
    .Attr("axis: int = -1")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape values,
                          MergeShapes("gradients", c.shape(0), c.shape(1)));
      TF_ASSIGN_OR_RETURN(const SymbolicShape range,
                          RangeShape(values, c.attr("axis").i(), c.shape(2), c.shape(3)));
      return SymbolicShapes{values, range, range};
    }));

}  // namespace
}  // namespace graphrun
