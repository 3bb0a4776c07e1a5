// The shape rules of reductions and searches. Shape functions and kernels share them, so any size
// may be kUnknownDim.
#ifndef GRAPHRUN_OPS_MATH_REDUCTION_SHAPES_H_
#define GRAPHRUN_OPS_MATH_REDUCTION_SHAPES_H_

#include "absl/container/inlined_vector.h"
#include "ops/symbolic_shape.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {

// For each dimension, whether it is reduced.
using AxisMask = absl::InlinedVector<bool, 16>;

// Fails for an axis that is out of range or named twice.
StatusOr<AxisMask> ReducedAxes(DimsView axes, int rank);

// What is left of `dims`, which are sizes or handles. With `keep_dims`, `one` takes the place of
// each that is reduced.
template <typename Result, typename Dim>
Result ReducedDims(absl::Span<const Dim> dims, const AxisMask& reduced, bool keep_dims, Dim one) {
  Result result;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!reduced[axis] || keep_dims) result.push_back(reduced[axis] ? one : dims[axis]);
  }
  return result;
}

// The dimension that ArgMax or ArgMin searches, which must not be empty.
StatusOr<int> SearchedAxis(DimsView dims, int64_t axis);

// Checks that TopK can take `k` elements from the last dimension.
Status CheckTopK(DimsView dims, int64_t k);

StatusOr<SymbolicShape> NthElementShape(const SymbolicShape& input, const IndexOperand& n);

// `predictions` are [batch, classes], with a target for each row.
StatusOr<SymbolicShape> InTopKShape(const SymbolicShape& predictions, const SymbolicShape& targets);

StatusOr<SymbolicShape> HistogramShape(const SymbolicShape& value_range, const IndexOperand& bins);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_MATH_REDUCTION_SHAPES_H_
