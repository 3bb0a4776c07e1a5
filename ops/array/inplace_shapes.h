// The shape arithmetic of InplaceUpdate, InplaceAdd and InplaceSub.
#ifndef GRAPHRUN_OPS_ARRAY_INPLACE_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_INPLACE_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// `updates` has a row like those of `x` for each of the vector `rows`.
inline StatusOr<SymbolicShape> InplaceShape(const SymbolicShape& x, const SymbolicShape& rows,
                                            const SymbolicShape& updates) {
  TF_RETURN_IF_ERROR(ExpectMinRank("x", x, 1));
  TF_ASSIGN_OR_RETURN(const SymbolicShape list, rows.WithRank("i", 1));
  TF_RETURN_IF_ERROR(MergeShapes("v", updates, JoinShapes(list, WithoutFirst(x, 1))).status());
  return x;
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_INPLACE_SHAPES_H_
