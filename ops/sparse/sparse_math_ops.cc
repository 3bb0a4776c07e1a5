// Arithmetic on sparse tensors.
#include "ops/sparse/sparse_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

// The shape of the values of the sparse tensor at the first inputs.
StatusOr<SymbolicShape> SameEntries(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape indices, SparseParts::Of(c, 0).Check());
  return SymbolicShape(Dims{indices[0]});
}

void MapsEntries(OpDefBuilder& op) {
  op.Input("sp_indices: int64").Input("sp_values: T").Input("sp_shape: int64").Output("output: T");
  op.SetShapeFn(SymbolicShapeFn(SameEntries));
}

void CombinesWithDense(OpDefBuilder& op) {
  op.Apply(MapsEntries).Input("dense: T").Attr("T: numbertype");
}

REGISTER_OP("SparseDenseCwiseAdd").Apply(CombinesWithDense);
REGISTER_OP("SparseDenseCwiseMul").Apply(CombinesWithDense);
REGISTER_OP("SparseDenseCwiseDiv").Apply(CombinesWithDense);
REGISTER_OP("SparseSoftmax").Apply(MapsEntries).Attr("T: {half, float, double}");

StatusOr<SymbolicShape> ReducedDenseShape(SymbolicContext& c) {
  return SparseReduceShape(SparseParts::Of(c, 0), c.operand(3), c.attr("keep_dims").b());
}

void ReducesEntries(OpDefBuilder& op) {
  op.Input("input_indices: int64")
      .Input("input_values: T")
      .Input("input_shape: int64")
      .Input("reduction_axes: int32")
      .Attr("keep_dims: bool = false");
}

void ReducesToDense(OpDefBuilder& op) {
  op.Apply(ReducesEntries).Output("output: T").SetShapeFn(SymbolicShapeFn(ReducedDenseShape));
}

void ReducesToSparse(OpDefBuilder& op) {
  op.Apply(ReducesEntries)
      .Output("output_indices: int64")
      .Output("output_values: T")
      .Output("output_shape: int64")
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ReducedDenseShape(c));
        return SparseShapes(kUnknownDim, shape.rank());
      }));
}

REGISTER_OP("SparseReduceSum").Apply(ReducesToDense).Attr("T: numbertype");
REGISTER_OP("SparseReduceMax").Apply(ReducesToDense).Attr("T: realnumbertype");
REGISTER_OP("SparseReduceSumSparse").Apply(ReducesToSparse).Attr("T: numbertype");
REGISTER_OP("SparseReduceMaxSparse").Apply(ReducesToSparse).Attr("T: realnumbertype");

void TakesTwoSparse(OpDefBuilder& op) {
  op.Input("a_indices: int64")
      .Input("a_values: T")
      .Input("a_shape: int64")
      .Input("b_indices: int64")
      .Input("b_values: T")
      .Input("b_shape: int64")
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape indices, SparseParts::Of(c, 0).Check());
        return SparseShapes(kUnknownDim, indices[1]);
      }));
}

void PicksExtremes(OpDefBuilder& op) {
  op.Apply(TakesTwoSparse).Output("output_indices: int64").Output("output_values: T");
}

REGISTER_OP("SparseSparseMaximum").Apply(PicksExtremes).Attr("T: realnumbertype");
REGISTER_OP("SparseSparseMinimum").Apply(PicksExtremes).Attr("T: numbertype");

REGISTER_OP("SparseAdd")
    .Apply(TakesTwoSparse)
    .Input("thresh: Treal")
    .Output("sum_indices: int64")
    .Output("sum_values: T")
    .Output("sum_shape: int64")
    .Attr("T: numbertype")
    .Attr("Treal: realnumbertype");

REGISTER_OP("SparseAddGrad")
    .Input("backprop_val_grad: T")
    .Input("a_indices: int64")
    .Input("b_indices: int64")
    .Input("sum_indices: int64")
    .Output("a_val_grad: T")
    .Output("b_val_grad: T")
    .Attr("T: numbertype")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      SymbolicShapes shapes(2);
      for (const int i : {0, 1}) {
        TF_ASSIGN_OR_RETURN(shapes[i],
                            SparseValuesGradShape(c.shape(0), c.shape(3), c.shape(1 + i)));
      }
      return shapes;
    }));

REGISTER_OP("SparseTensorDenseAdd")
    .Input("a_indices: Tindices")
    .Input("a_values: T")
    .Input("a_shape: Tindices")
    .Input("b: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Attr("Tindices: {int32, int64}")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SparseDenseAddShape(SparseParts::Of(c, 0), c.shape(3));
    }));

REGISTER_OP("SparseTensorDenseMatMul")
    .Input("a_indices: Tindices")
    .Input("a_values: T")
    .Input("a_shape: int64")
    .Input("b: T")
    .Output("product: T")
    .Attr("T: type")
    .Attr("Tindices: {int32, int64} = DT_INT64")
    .Attr("adjoint_a: bool = false")
    .Attr("adjoint_b: bool = false")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SparseDenseMatMulShape(SparseParts::Of(c, 0), c.shape(3), c.attr("adjoint_a").b(),
                                    c.attr("adjoint_b").b());
    }));

}  // namespace
}  // namespace graphrun
