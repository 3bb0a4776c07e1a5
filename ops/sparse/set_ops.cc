// Ops on sets, which lie along the last axis of a dense or a sparse tensor.
#include "ops/sparse/sparse_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

// The shape of the dense tensor at input `first`, or of the sparse one that starts there.
StatusOr<SymbolicShape> SetsShape(SymbolicContext& c, int first, bool is_sparse) {
  if (!is_sparse) return c.shape(first);
  const SparseParts parts = SparseParts::Of(c, first);
  TF_ASSIGN_OR_RETURN(const SymbolicShape indices, parts.Check());
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, parts.dense_shape.AsShape("the shape of sets"));
  return shape.has_rank() ? shape : SymbolicShape::OfRank(indices[1]);
}

void TakesSets(OpDefBuilder& op) {
  op.Attr("validate_indices: bool = true")
      .Attr("T: {int8, int16, int32, int64, uint8, uint16, string}");
}

REGISTER_OP("SetSize")
    .Input("set_indices: int64")
    .Input("set_values: T")
    .Input("set_shape: int64")
    .Output("size: int32")
    .Apply(TakesSets)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape shape, SetsShape(c, 0, /*is_sparse=*/true));
      TF_RETURN_IF_ERROR(ExpectMinRank("a tensor of sets", shape, 2));
      return WithoutLast(shape, 1);
    }));

StatusOr<SymbolicShapes> CombinedSetsShapes(SymbolicContext& c) {
  const bool is_first_sparse = c.num_inputs() == 6;
  const bool is_second_sparse = c.num_inputs() > 2;
  TF_ASSIGN_OR_RETURN(const SymbolicShape first, SetsShape(c, 0, is_first_sparse));
  TF_ASSIGN_OR_RETURN(const SymbolicShape second,
                      SetsShape(c, is_first_sparse ? 3 : 1, is_second_sparse));
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch, SetBatchShape(first, second));
  return SparseShapes(kUnknownDim, batch.has_rank() ? batch.rank() + 1 : kUnknownDim);
}

void CombinesSets(OpDefBuilder& op) {
  op.Output("result_indices: int64")
      .Output("result_values: T")
      .Output("result_shape: int64")
      .Attr("set_operation: string")
      .Apply(TakesSets)
      .SetShapeFn(SymbolicShapesFn(CombinedSetsShapes));
}

void CombinesWithSparseSets(OpDefBuilder& op) {
  op.Input("set2_indices: int64").Input("set2_values: T").Input("set2_shape: int64");
  op.Apply(CombinesSets);
}

REGISTER_OP("DenseToDenseSetOperation").Input("set1: T").Input("set2: T").Apply(CombinesSets);
REGISTER_OP("DenseToSparseSetOperation").Input("set1: T").Apply(CombinesWithSparseSets);
REGISTER_OP("SparseToSparseSetOperation")
    .Input("set1_indices: int64")
    .Input("set1_values: T")
    .Input("set1_shape: int64")
    .Apply(CombinesWithSparseSets);

}  // namespace
}  // namespace graphrun
