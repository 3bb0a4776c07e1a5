// Ops that move blocks of an image into its batch or depth, and back.
#include "ops/array/block_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {

REGISTER_OP("SpaceToBatch")
    .Input("input: T")
    .Input("paddings: Tpaddings")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tpaddings: {int32, int64} = DT_INT32")
    .Attr("block_size: int >= 2")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape input, c.shape(0).WithRank("input", 4));
      return SpaceToBatchShape(input, SquareBlockShape(c.attrs()), c.operand(1));
    }));

REGISTER_OP("BatchToSpace")
    .Input("input: T")
    .Input("crops: Tidx")
    .Output("output: T")
    .Attr("T: type")
    .Attr("block_size: int >= 2")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape input, c.shape(0).WithRank("input", 4));
      return BatchToSpaceShape(input, SquareBlockShape(c.attrs()), c.operand(1));
    }));

REGISTER_OP("SpaceToBatchND")
    .Input("input: T")
    .Input("block_shape: Tblock_shape")
    .Input("paddings: Tpaddings")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tblock_shape: {int32, int64} = DT_INT32")
    .Attr("Tpaddings: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SpaceToBatchShape(c.shape(0), c.operand(1), c.operand(2));
    }));

REGISTER_OP("BatchToSpaceND")
    .Input("input: T")
    .Input("block_shape: Tblock_shape")
    .Input("crops: Tcrops")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tblock_shape: {int32, int64} = DT_INT32")
    .Attr("Tcrops: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return BatchToSpaceShape(c.shape(0), c.operand(1), c.operand(2));
    }));

REGISTER_OP("SpaceToDepth")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("block_size: int >= 2")
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SpaceToDepthShape(c.shape(0), DepthBlocks(c.attrs()));
    }));

REGISTER_OP("DepthToSpace")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("block_size: int >= 2")
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return DepthToSpaceShape(c.shape(0), DepthBlocks(c.attrs()));
    }));

}  // namespace graphrun
