// UnravelIndex, which turns row-major positions into coordinates.
#include "ops/array/unravel_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

REGISTER_OP("UnravelIndex")
    .Input("indices: Tidx")
    .Input("dims: Tidx")
    .Output("output: Tidx")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return UnravelShape(c.shape(0), c.shape(1));
    }));

}  // namespace
}  // namespace graphrun
