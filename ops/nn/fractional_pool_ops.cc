// Pooling by a ratio that need not be whole (Graham, "Fractional max-pooling", 2014).
#include "ops/gradient_terms.h"
#include "ops/nn/fractional_pool_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun::build {
namespace {

constexpr char kFractionalPoolTypes[] = "T: {float, double, int32, int64}";

void PoolsFractionally(OpDefBuilder& op) {
  op.Input("value: T")
      .Output("output: T")
      .Output("row_pooling_sequence: int64")
      .Output("col_pooling_sequence: int64")
      .Attr("pooling_ratio: list(float) >= 4")
      .Attr("pseudo_random: bool = false")
      .Attr("overlapping: bool = false")
      .Attr("deterministic: bool = false")
      .Attr("seed: int = 0")
      .Attr("seed2: int = 0")
      .Attr(kFractionalPoolTypes)
      .SetShapeFn(SymbolicShapesFn(
          [](SymbolicContext& c) { return FractionalPoolShapes(c.attrs(), c.shape(0)); }));
}

REGISTER_OP("FractionalAvgPool").Apply(PoolsFractionally);
REGISTER_OP("FractionalMaxPool").Apply(PoolsFractionally);

void SpreadsOverRegions(OpDefBuilder& op) {
  op.Input("out_backprop: T")
      .Input("row_pooling_sequence: int64")
      .Input("col_pooling_sequence: int64")
      .Output("output: T")
      .Attr("overlapping: bool = false")
      .Attr(kFractionalPoolTypes);
}

REGISTER_OP("FractionalAvgPoolGrad")
    .Input("orig_input_tensor_shape: int64")
    .Apply(SpreadsOverRegions)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape images,
                          c.operand(0).AsShape("orig_input_tensor_shape"));
      return FractionalPoolGradientShape(images, c.shape(1), c.shape(2), c.shape(3));
    }));

REGISTER_OP("FractionalMaxPoolGrad")
    .Input("orig_input: T")
    .Input("orig_output: T")
    .Apply(SpreadsOverRegions)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return FractionalPoolGradientShape(c.shape(0), c.shape(2), c.shape(3), c.shape(4));
    }));

REGISTER_GRADIENT("FractionalAvgPool", [](const ForwardOp& op) -> Gradients {
  return {Op("FractionalAvgPoolGrad",
             {Shape(op.input(), DT_INT64), op.grad(), op.output(1), op.output(2)}, op.attrs())};
});

REGISTER_GRADIENT("FractionalMaxPool", [](const ForwardOp& op) -> Gradients {
  return {Op("FractionalMaxPoolGrad",
             {op.input(), op.output(), op.grad(), op.output(1), op.output(2)}, op.attrs())};
});

}  // namespace
}  // namespace graphrun::build
