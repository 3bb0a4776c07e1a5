// DynamicPartition, which deals out rows, and DynamicStitch, which puts them together again.
#include "ops/array/dynamic_stitch_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> InferStitch(SymbolicContext& c) {
  const int count = c.num_inputs() / 2;
  std::vector<IndexOperand> indices;
  for (int i = 0; i < count; ++i) indices.push_back(c.operand(i));
  return DynamicStitchShape(indices, [&](int i) { return c.shape(count + i); });
}

void StitchSignature(OpDefBuilder& op) {
  op.Input("indices: N * int32")
      .Input("data: N * T")
      .Output("merged: T")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .SetShapeFn(SymbolicShapeFn(InferStitch));
}

REGISTER_OP("DynamicStitch").Apply(StitchSignature);
REGISTER_OP("ParallelDynamicStitch").Apply(StitchSignature);

REGISTER_OP("DynamicPartition")
    .Input("data: T")
    .Input("partitions: int32")
    .Output("outputs: num_partitions * T")
    .Attr("num_partitions: int >= 1")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape row, ShapeAfter("data", c.shape(0), c.shape(1)));
      return SymbolicShapes(c.num_outputs(), JoinShapes(Dims{kUnknownDim}, row));
    }));

}  // namespace
}  // namespace graphrun
