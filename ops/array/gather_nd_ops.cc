// Ops that read the slices that tuples of coordinates name.
#include "ops/array/gather_scatter_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> GatheredSlices(SymbolicContext& c) {
  return GatherNdShape(c.variable_shape(0), c.shape(1));
}

REGISTER_OP("GatherNd")
    .Input("params: Tparams")
    .Input("indices: Tindices")
    .Output("output: Tparams")
    .Attr("Tparams: type")
    .Attr("Tindices: {int16, int32, int64}")
    .Attr("bad_indices_policy: string = ''")
    .Trait(trait::PassesOn{})
    .SetShapeFn(SymbolicShapeFn(GatheredSlices));

REGISTER_OP("ResourceGatherNd")
    .Input("resource: resource")
    .Input("indices: Tindices")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("Tindices: {int32, int64}")
    .Trait(trait::ReadsVariable{"GatherNd"})
    .SetShapeFn(SymbolicShapeFn(GatheredSlices));

}  // namespace
}  // namespace graphrun
