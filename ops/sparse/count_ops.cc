// Ops that count the values in each row of a tensor, or the edits between the rows of two.
#include <algorithm>

#include "ops/sparse/count_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/graph/gradient.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

void CountsIntoBins(OpDefBuilder& op) {
  op.Input("size: Tidx")
      .Input("weights: T")
      .Output("output: T")
      .Attr("Tidx: {int32, int64}")
      .Attr("T: {int32, int64, float, double}")
      .Attr("binary_output: bool = false");
}

REGISTER_OP("RaggedBincount")
    .Input("splits: int64")
    .Input("values: Tidx")
    .Apply(CountsIntoBins)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape rows, RaggedCountedRows(c.shape(0)));
      return BinnedShape(rows, c.operand(2));
    }));

REGISTER_OP("SparseBincount")
    .Input("indices: int64")
    .Input("values: Tidx")
    .Input("dense_shape: int64")
    .Apply(CountsIntoBins)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape rows, SparseCountedRows(SparseParts::Of(c, 0)));
      return BinnedShape(rows, c.operand(3));
    }));

void CountsSparsely(OpDefBuilder& op) {
  op.Input("weights: output_type")
      .Output("output_indices: int64")
      .Output("output_values: output_type")
      .Output("output_dense_shape: int64")
      .Attr("T: {int32, int64}")
      .Attr("minlength: int >= -1 = -1")
      .Attr("maxlength: int >= -1 = -1")
      .Attr("binary_output: bool")
      .Attr("output_type: {int32, int64, float, double}");
}

StatusOr<SymbolicShapes> SparseCountShapes(const StatusOr<SymbolicShape>& rows) {
  TF_RETURN_IF_ERROR(rows.status());
  return SparseShapes(kUnknownDim, rows->has_rank() ? rows->rank() + 1 : kUnknownDim);
}

REGISTER_OP("DenseCountSparseOutput")
    .Input("values: T")
    .Apply(CountsSparsely)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      // Weights that are not empty have the shape of the values.
      const SymbolicShape weights = c.shape(1);
      const bool is_weighted =
          weights.has_rank() && std::ranges::none_of(weights.sizes(), MayBeZero);
      return SparseCountShapes(
          DenseCountedRows(is_weighted && !c.shape(0).has_rank() ? weights : c.shape(0)));
    }));

REGISTER_OP("RaggedCountSparseOutput")
    .Input("splits: int64")
    .Input("values: T")
    .Apply(CountsSparsely)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseCountShapes(RaggedCountedRows(c.shape(0)));
    }));

REGISTER_OP("SparseCountSparseOutput")
    .Input("indices: int64")
    .Input("values: T")
    .Input("dense_shape: int64")
    .Apply(CountsSparsely)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseCountShapes(SparseCountedRows(SparseParts::Of(c, 0)));
    }));

REGISTER_OP("EditDistance")
    .Input("hypothesis_indices: int64")
    .Input("hypothesis_values: T")
    .Input("hypothesis_shape: int64")
    .Input("truth_indices: int64")
    .Input("truth_values: T")
    .Input("truth_shape: int64")
    .Output("output: float")
    .Attr("normalize: bool = true")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return EditDistanceShape(SparseParts::Of(c, 0), SparseParts::Of(c, 3));
    }));

REGISTER_NOT_DIFFERENTIABLE("EditDistance");

}  // namespace
}  // namespace graphrun
