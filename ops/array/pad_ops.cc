// Ops that make a larger tensor by padding or repeating a smaller one.
#include "ops/array/pad_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {
namespace {

void MirrorPadSignature(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("paddings: Tpaddings")
      .Output("output: T")
      .Attr("T: type")
      .Attr("Tpaddings: {int32, int64} = DT_INT32")
      .Attr("mode: {'REFLECT', 'SYMMETRIC'}");
}

}  // namespace

REGISTER_OP("Pad")
    .Input("input: T")
    .Input("paddings: Tpaddings")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tpaddings: {int32, int64} = DT_INT32")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return PadShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("PadV2")
    .Input("input: T")
    .Input("paddings: Tpaddings")
    .Input("constant_values: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tpaddings: {int32, int64} = DT_INT32")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return PadV2Shape(c.shape(0), c.operand(1), c.shape(2));
    }));

REGISTER_OP("MirrorPad")
    .Apply(MirrorPadSignature)
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return MirrorPadShape(c.shape(0), c.operand(1), MirrorPadGap(c.attrs()));
    }));

REGISTER_OP("MirrorPadGrad")
    .Apply(MirrorPadSignature)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return MirrorPadGradShape(c.shape(0), c.operand(1), MirrorPadGap(c.attrs()));
    }));

REGISTER_OP("Tile")
    .Trait(trait::Repeats::kByMultiples)
    .Input("input: T")
    .Input("multiples: Tmultiples")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tmultiples: {int32, int64} = DT_INT32")
    .MovesElementsOf("input")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return TileShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("BroadcastTo")
    .Trait(trait::Repeats::kToShape)
    .Input("input: T")
    .Input("shape: Tidx")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .MovesElementsOf("input")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return BroadcastToShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("Fill")
    .Input("dims: index_type")
    .Input("value: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("index_type: {int32, int64} = DT_INT32")
    .MovesElementsOf("value")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return FillShape(c.operand(0), c.shape(1));
    }));

REGISTER_OP("ZerosLike")
    .Input("x: T")
    .Output("y: T")
    .Attr("T: type")
    .Trait(trait::FillsLike{})
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("OnesLike")
    .Input("x: T")
    .Output("y: T")
    .Attr(
        "T: {bfloat16, half, float, double, int8, uint8, int16, uint16, int32, uint32, int64, "
        "uint64, complex64, complex128, bool}")
    .Trait(trait::FillsLike{})
    .SetShapeFn(shape_inference::UnchangedShape);

}  // namespace graphrun
