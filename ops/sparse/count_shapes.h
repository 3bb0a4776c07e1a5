// The shape arithmetic of ops that count the values in rows, or the edits between rows.
#ifndef GRAPHRUN_OPS_SPARSE_COUNT_SHAPES_H_
#define GRAPHRUN_OPS_SPARSE_COUNT_SHAPES_H_

#include "ops/sparse/sparse_shapes.h"

namespace graphrun {

// The rows that are counted apart, as a shape: that of a scalar where all values count together.
StatusOr<SymbolicShape> DenseCountedRows(const SymbolicShape& values);
StatusOr<SymbolicShape> RaggedCountedRows(const SymbolicShape& splits);
StatusOr<SymbolicShape> SparseCountedRows(const SparseParts& input);

// `size` bins for each of those `rows`.
StatusOr<SymbolicShape> BinnedShape(const SymbolicShape& rows, const IndexOperand& size);

// The sequences lie along the last axis. Each other size is the larger of the two.
StatusOr<SymbolicShape> EditDistanceShape(const SparseParts& hypothesis, const SparseParts& truth);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SPARSE_COUNT_SHAPES_H_
