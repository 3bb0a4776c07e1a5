// What FuseElementwiseOps makes of a group of element-wise nodes.
#include "ops/symbolic_inference.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> ShapeOfProgram(SymbolicContext& c) {
  SymbolicShapes shapes;
  const ElementwiseProgram program = ElementwiseProgram::FromAttrs(c.attrs());
  for (const auto& [opcode, x, y, literal] : program.instructions) {
    SymbolicShape shape = SymbolicShape::OfRank(0);
    if (opcode != Opcode::kLiteral) shape = opcode == Opcode::kInput ? c.shape(x) : shapes[x];
    if (OperandCount(opcode) == 2) {
      TF_ASSIGN_OR_RETURN(shape, BroadcastShapes(shape, shapes[y]));
    } else if (Reduces(opcode) && shape.rank() > 0) {
      Dims sizes = shape.sizes();
      sizes.back() = 1;
      shape = sizes;
    }
    shapes.push_back(std::move(shape));
  }
  return shapes.back();
}

// The attrs hold an ElementwiseProgram.
REGISTER_OP("_FusedElementwise")
    .Input("inputs: N * float")
    .Output("output: float")
    .Attr("N: int >= 1")
    .Attr("program: list(int)")
    .Attr("literals: list(float)")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapeFn(ShapeOfProgram));

}  // namespace
}  // namespace graphrun
