// What ReduceEmbeddings makes of a gather from a constant table.
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

// Rows of the matrix `weights`, of which only a form in `precision`, a Precision, need be in
// memory.
REGISTER_OP("_ReducedGather")
    .Input("indices: Tindices")
    .Output("output: float")
    .Attr("Tindices: {int32, int64}")
    .Attr("weights: tensor")
    .Attr("precision: int")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      if (!c.shape(0).has_rank()) return SymbolicShape();
      Dims sizes = c.shape(0).sizes();
      sizes.push_back(c.attr("weights").tensor().shape().dim_size(1));
      return SymbolicShape(sizes);
    }));

}  // namespace
}  // namespace graphrun
