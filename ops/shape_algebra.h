// Cutting, joining and merging symbolic shapes. Errors call the tensor by `name`.
#ifndef GRAPHRUN_OPS_SHAPE_ALGEBRA_H_
#define GRAPHRUN_OPS_SHAPE_ALGEBRA_H_

#include <vector>

#include "ops/symbolic_shape.h"
#include "runtime/registry/op.h"

namespace graphrun {

using SymbolicShapes = std::vector<SymbolicShape>;

Status ExpectMinRank(std::string_view name, const SymbolicShape& shape, int rank);

// The sizes of `first`, then those of `second`.
SymbolicShape JoinShapes(const SymbolicShape& first, const SymbolicShape& second);

// `shape` without its first or last `count` sizes, which it has.
SymbolicShape WithoutFirst(const SymbolicShape& shape, int count);
SymbolicShape WithoutLast(const SymbolicShape& shape, int count);

// The size `distance` from the end, where the last has distance 1.
inline int64_t SizeFromEnd(const SymbolicShape& shape, int distance) {
  return shape[shape.rank() - distance];
}

// What follows `prefix` in `shape`, which must start with it.
StatusOr<SymbolicShape> ShapeAfter(std::string_view name, const SymbolicShape& shape,
                                   const SymbolicShape& prefix);

// `shape`, refined by the knowledge that it equals `other`.
StatusOr<SymbolicShape> MergeShapes(std::string_view name, const SymbolicShape& shape,
                                    const SymbolicShape& other);

// The shape that both broadcast to.
StatusOr<SymbolicShape> BroadcastShapes(const SymbolicShape& a, const SymbolicShape& b);

// The size that a scalar operand gives.
StatusOr<int64_t> ScalarSize(std::string_view name, const IndexOperand& operand);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SHAPE_ALGEBRA_H_
