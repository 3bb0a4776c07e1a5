// What FuseElementwiseOps makes of a group of element-wise nodes.
#include "ops/symbolic_inference.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun {
namespace {

SymbolicShape ShapeOfProgramInput(SymbolicContext& c, int input) {
  const int64_t columns = c.attr("columns").ints()[input];
  if (columns == 0 || c.shape(input).rank() <= 0) return c.shape(input);
  Dims sizes = c.shape(input).sizes();
  sizes.back() = columns;
  return sizes;
}

StatusOr<SymbolicShapes> ShapesOfProgram(SymbolicContext& c) {
  SymbolicShapes shapes;
  SymbolicShapes outputs(c.num_outputs());
  const ElementwiseProgram program = ElementwiseProgram::FromAttrs(c.attrs());
  for (const auto& [opcode, x, y, literal] : program.instructions) {
    SymbolicShape shape = SymbolicShape::OfRank(0);
    if (opcode == Opcode::kInput) shape = ShapeOfProgramInput(c, x);
    if (OperandCount(opcode) > 0) shape = shapes[x];
    if (opcode == Opcode::kOutput) outputs[y] = shape;
    if (OperandCount(opcode) == 2) {
      TF_ASSIGN_OR_RETURN(shape, BroadcastShapes(shape, shapes[y]));
    } else if (Reduces(opcode) && shape.rank() > 0) {
      Dims sizes = shape.sizes();
      sizes.back() = 1;
      shape = sizes;
    }
    shapes.push_back(std::move(shape));
  }
  outputs[0] = shapes.back();
  return outputs;
}

// The attrs hold an ElementwiseProgram. It reads so many `columns` of each input, from its entry in
// `first_columns` on, or the whole input if that is 0.
REGISTER_OP("_FusedElementwise")
    .Input("inputs: N * float")
    .Output("outputs: M * float")
    .Attr("N: int >= 1")
    .Attr("M: int >= 1")
    .Attr("first_columns: list(int)")
    .Attr("columns: list(int)")
    .Attr("program: list(int)")
    .Attr("literals: list(float)")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapesFn(ShapesOfProgram));

}  // namespace
}  // namespace graphrun
