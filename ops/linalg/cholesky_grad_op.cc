// The op that early releases differentiated Cholesky with. It is lowered to the same formula.
#include "ops/linalg/matrix_terms.h"
#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

std::vector<Value> LowerCholeskyGrad(Lowering& node) {
  const Value factor = Band(node.input(0), -1, 0);
  Value gradient = Band(node.input(1), -1, 0);
  {
    const ScopedNames check(factor, "grad_must_have_the_shape_of_l");
    gradient = Op("AddN", {ZerosLike(factor), gradient});
  }
  return {ThroughCholesky(factor, gradient)};
}

void DifferentiatesCholesky(OpDefBuilder& op) {
  op.Input("l: T").Input("grad: T").Output("output: T").Trait(LoweredBy<LowerCholeskyGrad>());
}

REGISTER_OP("CholeskyGrad").Apply(DifferentiatesCholesky).Attr("T: {half, float, double}");
REGISTER_OP("BatchCholeskyGrad")
    .Apply(DifferentiatesCholesky)
    .Attr("T: {float, double}")
    .Deprecated(13, "use CholeskyGrad");

}  // namespace
}  // namespace graphrun::build
