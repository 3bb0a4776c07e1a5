// The shape arithmetic of ops that reorder axes, or the elements along them.
#ifndef GRAPHRUN_OPS_ARRAY_TRANSPOSE_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_TRANSPOSE_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

// The axes that the vector `axes` lists, each in [0, rank) or kUnknownDim. None may be listed
// twice. Its length is known.
StatusOr<Dims> DistinctAxes(std::string_view name, const IndexOperand& axes, int rank);

StatusOr<SymbolicShape> TransposeShape(const SymbolicShape& input, const IndexOperand& permutation);

// `flags` is the shape of a vector with a bool for each axis.
StatusOr<SymbolicShape> ReverseShape(const SymbolicShape& input, const SymbolicShape& flags);
StatusOr<SymbolicShape> ReverseV2Shape(const SymbolicShape& input, const IndexOperand& axes);

// `shift` and `axes` are both scalars, or vectors of one length.
StatusOr<SymbolicShape> RollShape(const SymbolicShape& input, const SymbolicShape& shift,
                                  const SymbolicShape& axes);

StatusOr<SymbolicShape> ReverseSequenceShape(const SymbolicShape& input,
                                             const SymbolicShape& seq_lengths, int64_t seq_dim,
                                             int64_t batch_dim);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_TRANSPOSE_SHAPES_H_
