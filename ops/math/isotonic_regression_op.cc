// The sequence that never rises and is nearest to each row, with the number of the level segment
// that each element lies in.
#include "ops/gradient_terms.h"
#include "runtime/registry/op.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun::build {
namespace {

REGISTER_OP("IsotonicRegression")
    .Input("input: T")
    .Output("output: output_dtype")
    .Output("segments: int32")
    .Attr("T: realnumbertype")
    .Attr("output_dtype: {half, bfloat16, float, double} = DT_FLOAT")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      c->set_output(0, c->input(0));
      c->set_output(1, c->input(0));
      return OkStatus();
    });

// Each result is the mean of its segment.
REGISTER_GRADIENT("IsotonicRegression", [](const ForwardOp& op) -> Gradients {
  const Value segments = op.output(1);
  const Value count = Op("Size", {segments});
  const Value length = SizeAlong(Op("ExpandDims", {segments, 0}), -1);
  const Value positions = ReshapeLike(Op("Range", {0, count, 1}), segments);
  const Value ids = positions - Op("FloorMod", {positions, length}) + segments;
  const auto sums = [&](Value x) {
    return Op("GatherV2", {Op("UnsortedSegmentSum", {x, ids, count}), ids, 0});
  };
  return {Cast(sums(op.grad()) / sums(Op("OnesLike", {op.grad()})), op.input().dtype())};
});

}  // namespace
}  // namespace graphrun::build
