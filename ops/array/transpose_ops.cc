// Ops that reorder axes, or the elements along them.
#include "ops/array/transpose_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

void PermutesAxes(OpDefBuilder& op) {
  op.Input("x: T")
      .Input("perm: Tperm")
      .Output("y: T")
      .Attr("T: type")
      .Attr("Tperm: {int32, int64} = DT_INT32")
      .Trait(trait::Transposes{})
      .SetShapeFn(SymbolicShapeFn(
          [](SymbolicContext& c) { return TransposeShape(c.shape(0), c.operand(1)); }));
}

}  // namespace

REGISTER_OP("Transpose").Apply(PermutesAxes).MovesElementsOf("x");
REGISTER_OP("ConjugateTranspose").Apply(PermutesAxes);

REGISTER_OP("Reverse")
    .Input("tensor: T")
    .Input("dims: bool")
    .Output("output: T")
    .Attr(
        "T: {uint8, int8, uint16, int16, uint32, int32, uint64, int64, bool, bfloat16, half, "
        "float, double, complex64, complex128, string}")
    .MovesElementsOf("tensor")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ReverseShape(c.shape(0), c.shape(1));
    }));

REGISTER_OP("ReverseV2")
    .Input("tensor: T")
    .Input("axis: Tidx")
    .Output("output: T")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .Attr(
        "T: {uint8, int8, uint16, int16, int32, uint32, int64, uint64, bool, bfloat16, half, "
        "float, double, complex64, complex128, string}")
    .MovesElementsOf("tensor")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ReverseV2Shape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("Roll")
    .Input("input: T")
    .Input("shift: Tshift")
    .Input("axis: Taxis")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tshift: {int32, int64}")
    .Attr("Taxis: {int32, int64}")
    .MovesElementsOf("input")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return RollShape(c.shape(0), c.shape(1), c.shape(2));
    }));

REGISTER_OP("ReverseSequence")
    .Input("input: T")
    .Input("seq_lengths: Tlen")
    .Output("output: T")
    .Attr("seq_dim: int")
    .Attr("batch_dim: int = 0")
    .Attr("T: type")
    .Attr("Tlen: {int32, int64} = DT_INT64")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ReverseSequenceShape(c.shape(0), c.shape(1), c.attr("seq_dim").i(),
                                  c.attr("batch_dim").i());
    }));

REGISTER_OP("InvertPermutation")
    .Input("x: T")
    .Output("y: T")
    .Attr("T: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) { return c.shape(0).WithRank("x", 1); }));

}  // namespace graphrun
