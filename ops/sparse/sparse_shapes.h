// The shape arithmetic of ops on sparse tensors.
#ifndef GRAPHRUN_OPS_SPARSE_SPARSE_SHAPES_H_
#define GRAPHRUN_OPS_SPARSE_SPARSE_SHAPES_H_

#include "ops/math/reduction_shapes.h"
#include "ops/shape_algebra.h"

namespace graphrun {

class SymbolicContext;

// The three tensors that stand for a sparse one.
struct SparseParts {
  // Those at three inputs of a node.
  static SparseParts Of(SymbolicContext& c, int indices, int values, int dense_shape);
  static SparseParts Of(SymbolicContext& c, int first) {
    return Of(c, first, first + 1, first + 2);
  }

  // The shape of `indices`, [count, rank], as far as all three give it. Fails if they disagree.
  StatusOr<SymbolicShape> Check() const;

  SymbolicShape indices;
  SymbolicShape values;
  IndexOperand dense_shape;
};

// The shapes of the three parts of a sparse tensor.
inline SymbolicShapes SparseShapes(int64_t count, int64_t rank) {
  return {Dims{count, rank}, Dims{count}, Dims{rank}};
}

// `indices` is [count, rank], or [count] or a scalar for rank 1.
StatusOr<SymbolicShape> SparseToDenseShape(const SymbolicShape& indices,
                                           const IndexOperand& output_shape,
                                           const SymbolicShape& values,
                                           const SymbolicShape& default_value);

// The shapes of all outputs.
StatusOr<SymbolicShapes> SparseReshapeShapes(const SymbolicShape& indices,
                                             const SymbolicShape& input_shape,
                                             const SymbolicShape& new_shape);

// The same, where the number of entries of the result is left unknown.
StatusOr<SymbolicShapes> SparseFillEmptyRowsShapes(const SymbolicShape& indices,
                                                   const SymbolicShape& values,
                                                   const IndexOperand& dense_shape,
                                                   const SymbolicShape& default_value);

StatusOr<SymbolicShapes> SparseFillEmptyRowsGradShapes(const SymbolicShape& reverse_index_map,
                                                       const SymbolicShape& grad_values);

// Fails unless `grad` has an element for each row of `result_indices`, and `indices` has as many
// columns. Returns the shape of the gradient for the values at `indices`.
StatusOr<SymbolicShape> SparseValuesGradShape(const SymbolicShape& grad,
                                              const SymbolicShape& result_indices,
                                              const SymbolicShape& indices);

// Whether each axis of the sparse tensor is reduced. An axis may be listed twice.
StatusOr<AxisMask> SparseReducedAxes(const IndexOperand& axes, int rank);
// The dense shape of a reduction's result.
StatusOr<SymbolicShape> SparseReduceShape(const SparseParts& input, const IndexOperand& axes,
                                          bool keep_dims);

// The shape of the sum, which is that of both.
StatusOr<SymbolicShape> SparseDenseAddShape(const SparseParts& a, const SymbolicShape& b);

StatusOr<SymbolicShape> SparseDenseMatMulShape(const SparseParts& a, const SymbolicShape& b,
                                               bool adjoint_a, bool adjoint_b);

// The first size of a sparse tensor that is to be cut into its rows, and so has rank 2 or more.
StatusOr<int64_t> SparseRowCount(const SparseParts& input);

// The shape without its last axis, along which lie the three parts of each sparse tensor.
StatusOr<SymbolicShape> SerializedBatchShape(const SymbolicShape& serialized);

// The sizes that two tensors of sets have in common: all but the last.
StatusOr<SymbolicShape> SetBatchShape(const SymbolicShape& first, const SymbolicShape& second);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SPARSE_SPARSE_SHAPES_H_
