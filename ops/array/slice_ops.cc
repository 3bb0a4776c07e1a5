// Ops that select some of a tensor's elements.
#include "ops/array/slice_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {

REGISTER_OP("Slice")
    .Input("input: T")
    .Input("begin: Index")
    .Input("size: Index")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Index: {int32, int64}")
    .MovesElementsOf("input")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SliceShape(c.shape(0), c.operand(1), c.operand(2));
    }));

REGISTER_OP("StridedSlice")
    .Input("input: T")
    .Input("begin: Index")
    .Input("end: Index")
    .Input("strides: Index")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Index: {int16, int32, int64}")
    .Attr("begin_mask: int = 0")
    .Attr("end_mask: int = 0")
    .Attr("ellipsis_mask: int = 0")
    .Attr("new_axis_mask: int = 0")
    .Attr("shrink_axis_mask: int = 0")
    .MovesElementsOf("input")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const StridedSliceGeometry geometry,
                          ResolveStridedSlice(c.shape(0), c.operand(1), c.operand(2), c.operand(3),
                                              StridedSliceMasks(c.attrs())));
      return geometry.output;
    }));

// Indices are always checked: `validate_indices` has no effect.
REGISTER_OP("Gather")
    .Input("params: Tparams")
    .Input("indices: Tindices")
    .Output("output: Tparams")
    .Attr("validate_indices: bool = true")
    .Attr("Tparams: type")
    .Attr("Tindices: {int32, int64}")
    .MovesElementsOf("params")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return GatherShape(c.shape(0), c.shape(1), /*axis=*/0, /*batch_dims=*/0);
    }));

REGISTER_OP("GatherV2")
    .Input("params: Tparams")
    .Input("indices: Tindices")
    .Input("axis: Taxis")
    .Output("output: Tparams")
    .Attr("batch_dims: int = 0")
    .Attr("Tparams: type")
    .Attr("Tindices: {int16, int32, int64}")
    .Attr("Taxis: {int32, int64}")
    .MovesElementsOf("params")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return GatherV2Shape(c.shape(0), c.shape(1), c.operand(2), c.attr("batch_dims").i());
    }));

REGISTER_OP("ListDiff")
    .Input("x: T")
    .Input("y: T")
    .Output("out: T")
    .Output("idx: out_idx")
    .Attr("T: type")
    .Attr("out_idx: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ListDiffShape(c.shape(0), c.shape(1));
    }));

}  // namespace graphrun
