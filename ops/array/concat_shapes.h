// The shape arithmetic of ops that join tensors along an axis, or cut one apart.
#ifndef GRAPHRUN_OPS_ARRAY_CONCAT_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_CONCAT_SHAPES_H_

#include "absl/functional/function_ref.h"
#include "ops/symbolic_shape.h"

namespace graphrun {

// The shape of the tensor at an index of a list.
using ShapeAtIndex = absl::FunctionRef<SymbolicShape(int)>;

StatusOr<SymbolicShape> PackShape(int count, ShapeAtIndex values, int64_t axis);
StatusOr<SymbolicShape> ConcatShape(int count, ShapeAtIndex values, const IndexOperand& axis);

// The shape of each of the `count` parts.
StatusOr<SymbolicShape> UnpackShape(const SymbolicShape& input, int count, int64_t axis);
StatusOr<SymbolicShape> SplitShape(const SymbolicShape& input, int count, const IndexOperand& axis);

// The shape of each of the `count` parts of SplitV goes to `emit`, in order, whose error ends it.
// One of the `sizes` may be -1, for the rest.
Status ForEachSplitVShape(const SymbolicShape& input, int count, const IndexOperand& sizes,
                          const IndexOperand& axis,
                          absl::FunctionRef<Status(int index, const SymbolicShape&)> emit);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_CONCAT_SHAPES_H_
