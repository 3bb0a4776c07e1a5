// The shape arithmetic of ops that put elements where a tensor of indices says.
#ifndef GRAPHRUN_OPS_ARRAY_PLACEMENT_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_PLACEMENT_SHAPES_H_

#include "ops/array/concat_shapes.h"
#include "ops/shape_algebra.h"

namespace graphrun {

StatusOr<SymbolicShape> OneHotShape(const SymbolicShape& indices, const IndexOperand& depth,
                                    const SymbolicShape& on_value, const SymbolicShape& off_value,
                                    int64_t axis);

StatusOr<SymbolicShape> DynamicStitchShape(absl::Span<const IndexOperand> indices,
                                           ShapeAtIndex data);

StatusOr<SymbolicShape> ReverseSequenceShape(const SymbolicShape& input,
                                             const SymbolicShape& seq_lengths, int64_t seq_dim,
                                             int64_t batch_dim);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_PLACEMENT_SHAPES_H_
