// The shape arithmetic of UnravelIndex.
#ifndef GRAPHRUN_OPS_ARRAY_UNRAVEL_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_UNRAVEL_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// A coordinate for each of the vector `dims`, and each of the scalar or vector `indices`.
inline StatusOr<SymbolicShape> UnravelShape(const SymbolicShape& indices,
                                            const SymbolicShape& dims) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape axes, dims.WithRank("dims", 1));
  if (indices.rank() > 1)
    return errors::InvalidArgument("indices must be a scalar or a vector, found shape ", indices);
  return JoinShapes(axes, indices);
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_UNRAVEL_SHAPES_H_
