// What FuseAttention makes of two contractions with a softmax between them.
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

// output = steps(query x key, operands, shapes) x value
//
// The axes are the labels of the two contractions, as in _Contraction, and `steps` holds
// ScoreSteps. An operand may broadcast the scores, so only the output's rank follows from the
// attrs. `precision` is a Precision.
REGISTER_OP("_Attention")
    .Input("query: float")
    .Input("key: float")
    .Input("value: float")
    .Input("operands: Toperands")
    .Input("shapes: Tshapes")
    .Output("output: float")
    .Attr("Toperands: list({float, bool}) >= 0")
    .Attr("Tshapes: list({int32, int64}) >= 0")
    .Attr("query_axes: list(int)")
    .Attr("key_axes: list(int)")
    .Attr("score_axes: list(int)")
    .Attr("steps: list(int)")
    .Attr("weight_axes: list(int)")
    .Attr("value_axes: list(int)")
    .Attr("output_axes: list(int)")
    .Attr("precision: int = 0")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      return SymbolicShape::OfRank(std::ssize(c.attr("output_axes").ints()));
    }));

}  // namespace
}  // namespace graphrun
