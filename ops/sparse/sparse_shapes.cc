#include "ops/sparse/sparse_shapes.h"

#include "ops/axis.h"
#include "ops/symbolic_inference.h"

namespace graphrun {

SparseParts SparseParts::Of(SymbolicContext& c, int indices, int values, int dense_shape) {
  return {c.shape(indices), c.shape(values), c.operand(dense_shape)};
}

StatusOr<SymbolicShape> SparseParts::Check() const {
  TF_RETURN_IF_ERROR(values.Expect("the values of a sparse tensor", {kUnknownDim}));
  TF_RETURN_IF_ERROR(dense_shape.ExpectVector("the shape of a sparse tensor"));
  TF_RETURN_IF_ERROR(dense_shape.AsShape("the shape of a sparse tensor").status());
  return MergeShapes("the indices of a sparse tensor", indices,
                     Dims{values[0], dense_shape.shape()[0]});
}

StatusOr<SymbolicShape> SparseToDenseShape(const SymbolicShape& indices,
                                           const IndexOperand& output_shape,
                                           const SymbolicShape& values,
                                           const SymbolicShape& default_value) {
  if (indices.rank() > 2)
    return errors::InvalidArgument("sparse_indices must have rank 2 or less, found shape ",
                                   indices);
  const auto size = [&](int axis) {
    return indices.has_rank() && axis >= indices.rank() ? 1 : indices[axis];
  };
  TF_RETURN_IF_ERROR(output_shape.ExpectVector("output_shape", size(1)));
  if (values.rank() != 0) TF_RETURN_IF_ERROR(values.Expect("sparse_values", {size(0)}));
  TF_RETURN_IF_ERROR(default_value.Expect("default_value", {}));
  return output_shape.AsShape("output_shape");
}

StatusOr<SymbolicShapes> SparseReshapeShapes(const SymbolicShape& indices,
                                             const SymbolicShape& input_shape,
                                             const SymbolicShape& new_shape) {
  TF_RETURN_IF_ERROR(input_shape.Expect("input_shape", {kUnknownDim}));
  TF_RETURN_IF_ERROR(indices.Expect("input_indices", {kUnknownDim, input_shape[0]}));
  TF_RETURN_IF_ERROR(new_shape.Expect("new_shape", {kUnknownDim}));
  return SymbolicShapes{Dims{indices[0], new_shape[0]}, Dims{new_shape[0]}};
}

StatusOr<SymbolicShapes> SparseFillEmptyRowsShapes(const SymbolicShape& indices,
                                                   const SymbolicShape& values,
                                                   const IndexOperand& dense_shape,
                                                   const SymbolicShape& default_value) {
  TF_RETURN_IF_ERROR(values.Expect("values", {kUnknownDim}));
  TF_RETURN_IF_ERROR(dense_shape.ExpectVector("dense_shape"));
  TF_RETURN_IF_ERROR(default_value.Expect("default_value", {}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix,
                      MergeShapes("indices", indices, Dims{values[0], dense_shape.shape()[0]}));
  if (matrix[1] == 0) return errors::InvalidArgument("dense_shape must not be empty");
  TF_ASSIGN_OR_RETURN(const int64_t rows, dense_shape.SizeAt("dense_shape", 0));
  return SymbolicShapes{Dims{kUnknownDim, matrix[1]}, Dims{kUnknownDim}, Dims{rows},
                        Dims{matrix[0]}};
}

StatusOr<SymbolicShapes> SparseFillEmptyRowsGradShapes(const SymbolicShape& reverse_index_map,
                                                       const SymbolicShape& grad_values) {
  TF_ASSIGN_OR_RETURN(SymbolicShape values, reverse_index_map.WithRank("reverse_index_map", 1));
  TF_RETURN_IF_ERROR(grad_values.Expect("grad_values", {kUnknownDim}));
  return SymbolicShapes{std::move(values), Dims{}};
}

StatusOr<SymbolicShape> SparseValuesGradShape(const SymbolicShape& grad,
                                              const SymbolicShape& result_indices,
                                              const SymbolicShape& indices) {
  TF_RETURN_IF_ERROR(grad.Expect("backprop_val_grad", {kUnknownDim}));
  TF_RETURN_IF_ERROR(indices.Expect("the indices of an input", {kUnknownDim, kUnknownDim}));
  TF_RETURN_IF_ERROR(result_indices.Expect("the indices of the result", {grad[0], indices[1]}));
  return SymbolicShape(Dims{indices[0]});
}

StatusOr<AxisMask> SparseReducedAxes(const IndexOperand& axes, int rank) {
  AxisMask reduced(rank, false);
  for (int64_t i = 0; i < axes.count(); ++i) {
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(axes[i], rank));
    reduced[axis] = true;
  }
  return reduced;
}

StatusOr<SymbolicShape> SparseReduceShape(const SparseParts& input, const IndexOperand& axes,
                                          bool keep_dims) {
  TF_RETURN_IF_ERROR(input.Check().status());
  TF_RETURN_IF_ERROR(axes.ExpectLenientVector("reduction_axes"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, input.dense_shape.AsShape("input_shape"));
  TF_RETURN_IF_ERROR(ExpectMinRank("the sparse tensor", shape, 1));
  bool is_known = shape.has_rank() && IsKnownSize(axes.count());
  for (int64_t i = 0; is_known && i < axes.count(); ++i) is_known = axes.is_known(i);
  if (!is_known) return keep_dims ? SymbolicShape::OfRank(shape.rank()) : SymbolicShape();
  TF_ASSIGN_OR_RETURN(const AxisMask reduced, SparseReducedAxes(axes, shape.rank()));
  return SymbolicShape(ReducedDims<Dims>(DimsView(shape.sizes()), reduced, keep_dims, int64_t{1}));
}

StatusOr<SymbolicShape> SparseDenseAddShape(const SparseParts& a, const SymbolicShape& b) {
  TF_RETURN_IF_ERROR(a.Check().status());
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, a.dense_shape.AsShape("a_shape"));
  return MergeShapes("b", b, shape);
}

StatusOr<SymbolicShape> SparseDenseMatMulShape(const SparseParts& a, const SymbolicShape& b,
                                               bool adjoint_a, bool adjoint_b) {
  TF_RETURN_IF_ERROR(a.dense_shape.ExpectVector("a_shape", 2));
  TF_RETURN_IF_ERROR(a.Check().status());
  TF_RETURN_IF_ERROR(b.Expect("b", {kUnknownDim, kUnknownDim}));
  int64_t inner = a.dense_shape[adjoint_a ? 0 : 1];
  if (!MergeSize(b[adjoint_b ? 1 : 0], &inner))
    return errors::InvalidArgument("inner dimensions differ, ", a.dense_shape, " x ", b);
  return SymbolicShape(Dims{a.dense_shape[adjoint_a ? 1 : 0], b[adjoint_b ? 0 : 1]});
}

StatusOr<int64_t> SparseRowCount(const SparseParts& input) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape indices, input.Check());
  TF_RETURN_IF_ERROR(ExpectMinRank("the sparse tensor", SymbolicShape::OfRank(indices[1]), 2));
  return input.dense_shape.SizeAt("sparse_shape", 0);
}

StatusOr<SymbolicShape> SerializedBatchShape(const SymbolicShape& serialized) {
  TF_RETURN_IF_ERROR(ExpectMinRank("serialized_sparse", serialized, 1));
  if (int64_t parts = 3; !MergeSize(SizeFromEnd(serialized, 1), &parts)) {
    return errors::InvalidArgument("the last size of serialized_sparse must be 3, found shape ",
                                   serialized);
  }
  return WithoutLast(serialized, 1);
}

StatusOr<SymbolicShape> SetBatchShape(const SymbolicShape& first, const SymbolicShape& second) {
  TF_RETURN_IF_ERROR(ExpectMinRank("set1", first, 2));
  TF_RETURN_IF_ERROR(ExpectMinRank("set2", second, 2));
  return MergeShapes("set2 without its last axis", WithoutLast(second, 1), WithoutLast(first, 1));
}

}  // namespace graphrun
