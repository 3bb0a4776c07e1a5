// Sums of products in Einstein's notation.
#include "ops/linalg/einsum_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

std::optional<ContractionAxes> AxesOfEinsum(const NodeInfo& node, int first_rank, int second_rank) {
  const StatusOr<EinsumEquation> equation = EinsumEquation::Parse(node.attrs.at("equation").s(), 2);
  return equation.ok() ? equation->AsContraction(first_rank, second_rank) : std::nullopt;
}

}  // namespace

REGISTER_OP("Einsum")
    .Input("inputs: N * T")
    .Output("output: T")
    .Attr("equation: string")
    .Attr("N: int >= 1")
    .Attr("T: type")
    .Trait(trait::Contraction{AxesOfEinsum})
    .Trait(trait::Costly{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const EinsumEquation equation,
                          EinsumEquation::Parse(c.attr("equation").s(), c.num_inputs()));
      SymbolicShapes inputs;
      for (int i = 0; i < c.num_inputs(); ++i) inputs.push_back(c.shape(i));
      return equation.OutputShape(inputs);
    }));

}  // namespace graphrun
