// Ops that make a tensor and then fill it row by row.
#include "ops/array/inplace_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

REGISTER_OP("Empty")
    .Input("shape: int32")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("init: bool = false")
    .SetIsStateful()
    .SetShapeFn(shape_inference::RandomShape);

REGISTER_OP("DeepCopy")
    .Input("x: T")
    .Output("y: T")
    .Attr("T: type")
    .SetIsStateful()
    .SetShapeFn(shape_inference::UnchangedShape);

void ChangesRows(OpDefBuilder& op) {
  op.Input("x: T").Input("i: int32").Input("v: T").Output("y: T").Attr("T: type");
  op.SetShapeFn(SymbolicShapeFn(
      [](SymbolicContext& c) { return InplaceShape(c.shape(0), c.shape(1), c.shape(2)); }));
}

REGISTER_OP("InplaceUpdate").Apply(ChangesRows);
REGISTER_OP("InplaceAdd").Apply(ChangesRows);
REGISTER_OP("InplaceSub").Apply(ChangesRows);

}  // namespace
}  // namespace graphrun
