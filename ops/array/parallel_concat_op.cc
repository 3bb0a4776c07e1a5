// ParallelConcat, which joins tensors of one row each. It is lowered to a Pack.
#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

std::vector<Value> LowerParallelConcat(Lowering& node) {
  std::vector<Operand> rows;
  for (int i = 0; i < node.num_inputs(); ++i) rows.emplace_back(node.input(i));
  const Value joined = Op("Squeeze", {Op("Pack", rows)}, {{"squeeze_dims", Ints{1}}});
  return {Op("EnsureShape", {joined}, node.attrs())};
}

REGISTER_OP("ParallelConcat")
    .Input("values: N * T")
    .Output("output: T")
    .Attr("N: int >= 1")
    .Attr("T: type")
    .Attr("shape: shape")
    .Trait(LoweredBy<LowerParallelConcat>());

}  // namespace
}  // namespace graphrun::build
