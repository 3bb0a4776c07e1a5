// The shape arithmetic of ops that make a larger tensor by padding or repeating a smaller one.
#ifndef GRAPHRUN_OPS_ARRAY_PAD_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_PAD_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// `size` with the two amounts in row `row` of `paddings` added.
StatusOr<int64_t> PaddedSize(int64_t size, const IndexOperand& paddings, int row);

// `paddings` has a row (before, after) for each axis.
StatusOr<SymbolicShape> PadShape(const SymbolicShape& input, const IndexOperand& paddings);
StatusOr<SymbolicShape> PadV2Shape(const SymbolicShape& input, const IndexOperand& paddings,
                                   const SymbolicShape& constant_values);

// How many elements at an edge the mirror image leaves out: 1 for the mode REFLECT, 0 for
// SYMMETRIC.
int MirrorPadGap(const AttrMap& attrs);
StatusOr<SymbolicShape> MirrorPadShape(const SymbolicShape& input, const IndexOperand& paddings,
                                       int gap);

// The shape that MirrorPad turns into `padded`.
StatusOr<SymbolicShape> MirrorPadGradShape(const SymbolicShape& padded,
                                           const IndexOperand& paddings, int gap);

StatusOr<SymbolicShape> TileShape(const SymbolicShape& input, const IndexOperand& multiples);
StatusOr<SymbolicShape> BroadcastToShape(const SymbolicShape& input, const IndexOperand& shape);
StatusOr<SymbolicShape> FillShape(const IndexOperand& dims, const SymbolicShape& value);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_PAD_SHAPES_H_
