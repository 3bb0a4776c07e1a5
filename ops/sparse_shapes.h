// The shape arithmetic of ops on sparse and ragged tensors.
#ifndef GRAPHRUN_OPS_SPARSE_SHAPES_H_
#define GRAPHRUN_OPS_SPARSE_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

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

// The number of ragged dimensions that RaggedTensorToTensor's `count` partition tensors describe.
StatusOr<int> RaggedRank(absl::Span<const std::string> row_partition_types, int count);

// The dense shape, as far as the arguments give it. In `shape`, -1 asks for just enough room.
StatusOr<SymbolicShape> RaggedToDenseShape(const IndexOperand& shape, const SymbolicShape& values,
                                           const SymbolicShape& default_value, int ragged_rank);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SPARSE_SHAPES_H_
