// ApproxTopK. As in TensorFlow off a TPU, it finds exactly the top k, so it is lowered to TopKV2.
#include "ops/gradient_terms.h"
#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

// The permutation of the axes of `x` that swaps `axis` with the last.
Value SwapWithLastAxis(Value x, int64_t axis) {
  const ScopedNames check(x, "reduction_dimension_must_be_an_axis");
  const Value rank = Rank(x);
  const Value chosen = Op("AddV2", {axis < 0 ? rank : Like(0, rank), Ints{axis}});
  const Value last = Op("Pack", {rank - 1});
  return Op("TensorScatterUpdate",
            {Axes(x), Op("Pack", {chosen, last}), Op("ConcatV2", {last, chosen, 0})});
}

std::vector<Value> LowerApproxTopK(Lowering& node) {
  const float recall = node.attr("recall_target").f();
  if (!(recall > 0 && recall <= 1)) {
    throw BuildError(errors::InvalidArgument("recall_target must be in (0, 1], found ", recall));
  }
  const int64_t axis = node.attr("reduction_dimension").i();
  const Value order = axis == -1 ? Value() : SwapWithLastAxis(node.input(0), axis);
  const auto swapped = [order](Value x) { return order ? Op("Transpose", {x, order}) : x; };
  const auto oriented = [&node](Value x) { return node.attr("is_max_k").b() ? x : -x; };
  const Value top =
      Op("TopKV2", {oriented(swapped(node.input(0))), Tensor::Scalar(node.attr("k").i())});
  return {swapped(oriented(top)), swapped(top.sibling(1))};
}

REGISTER_OP("ApproxTopK")
    .Input("input: T")
    .Output("values: T")
    .Output("indices: int32")
    .Attr("k: int >= 0")
    .Attr("reduction_dimension: int = -1")
    .Attr("recall_target: float = 0.95")
    .Attr("is_max_k: bool = true")
    .Attr("reduction_input_size_override: int = -1")
    .Attr("aggregate_to_topk: bool = true")
    .Attr("T: {half, bfloat16, float}")
    .Trait(LoweredBy<LowerApproxTopK>());

}  // namespace
}  // namespace graphrun::build
