// The shape rules of the element-wise ops that do not simply broadcast. Shape functions and kernels
// share them, so any size may be kUnknownDim.
#ifndef GRAPHRUN_OPS_MATH_ELEMENTWISE_SHAPES_H_
#define GRAPHRUN_OPS_MATH_ELEMENTWISE_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/core/tensor_shape.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

// For the kernels whose two inputs do not broadcast.
Status CheckSameShapes(const Tensor& a, const Tensor& b);

// The error for input `index` of AddN.
Status AddNShapeMismatch(const PartialTensorShape& first, int index,
                         const PartialTensorShape& other);

// Whether a BiasAdd or BiasAddV1 node has its channels in dimension 1, rather than in the last.
bool BiasIsChannelsFirst(const NodeInfo& node);

// The dimension of `value` that `bias` runs along. Fails unless they fit.
StatusOr<int> BiasAxis(DimsView value, DimsView bias, bool channels_first);

// The branches of Select have one shape. The condition has it too, or is a scalar, or is a vector
// that chooses whole rows.
Status CheckSelectShapes(const PartialTensorShape& condition, const PartialTensorShape& then,
                         const PartialTensorShape& otherwise);

// All operands of Betainc that are not scalars have one shape.
StatusOr<SymbolicShape> BetaincShape(const SymbolicShape& a, const SymbolicShape& b,
                                     const SymbolicShape& x);

// The operands of Cross have one shape, which ends in 3.
StatusOr<SymbolicShape> CrossShape(const SymbolicShape& a, const SymbolicShape& b);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_MATH_ELEMENTWISE_SHAPES_H_
