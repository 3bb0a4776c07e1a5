// The shape arithmetic of ops on ragged tensors.
#ifndef GRAPHRUN_OPS_SPARSE_RAGGED_SHAPES_H_
#define GRAPHRUN_OPS_SPARSE_RAGGED_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// One less than the length of the vector `splits`, which must not be empty.
StatusOr<int64_t> RowCountOfSplits(std::string_view name, const SymbolicShape& splits);

// The number of ranges. `bounds` are starts, limits and deltas: scalars, or vectors of one length.
StatusOr<int64_t> RaggedRangeRows(const SymbolicShapes& bounds);

// The number of ragged dimensions that RaggedTensorToTensor's `count` partition tensors describe.
StatusOr<int> RaggedRank(absl::Span<const std::string> row_partition_types, int count);

// The shapes of all outputs, where the number of values of the result is left unknown.
StatusOr<SymbolicShapes> RaggedFillEmptyRowsShapes(const SymbolicShape& value_rowids,
                                                   const SymbolicShape& values,
                                                   const IndexOperand& nrows,
                                                   const SymbolicShape& default_value);

// The dense shape, as far as the arguments give it. In `shape`, -1 asks for just enough room.
StatusOr<SymbolicShape> RaggedToDenseShape(const IndexOperand& shape, const SymbolicShape& values,
                                           const SymbolicShape& default_value, int ragged_rank);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SPARSE_RAGGED_SHAPES_H_
