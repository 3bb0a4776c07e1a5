// Ops that put elements where a tensor of indices says.
#include "ops/array/placement_shapes.h"
#include "ops/array/unravel_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

REGISTER_OP("OneHot")
    .Input("indices: TI")
    .Input("depth: int32")
    .Input("on_value: T")
    .Input("off_value: T")
    .Output("output: T")
    .Attr("axis: int = -1")
    .Attr("T: type")
    .Attr("TI: {uint8, int8, int32, int64} = DT_INT64")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return OneHotShape(c.shape(0), c.operand(1), c.shape(2), c.shape(3), c.attr("axis").i());
    }));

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

REGISTER_OP("ConcatOffset")
    .Input("concat_dim: int32")
    .Input("shape: N * shape_type")
    .Output("offset: N * shape_type")
    .Attr("N: int >= 2")
    .Attr("shape_type: {int32, int64} = DT_INT32")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->input(i + 1));
      return OkStatus();
    });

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
