// The shape arithmetic of ops that give the same elements another shape.
#ifndef GRAPHRUN_OPS_ARRAY_RESHAPE_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_RESHAPE_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

// One element of `shape` may be -1, for whatever size keeps the number of elements.
StatusOr<SymbolicShape> ReshapeShape(const SymbolicShape& input, const IndexOperand& shape);

StatusOr<SymbolicShape> ExpandDimsShape(const SymbolicShape& input, const IndexOperand& axis);

// Without `axes`, every dimension of size 1 goes.
StatusOr<SymbolicShape> SqueezeShape(const SymbolicShape& input, DimsView axes);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_RESHAPE_SHAPES_H_
