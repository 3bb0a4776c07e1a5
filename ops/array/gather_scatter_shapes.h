// The shape arithmetic of ops that read or write the slices that a tensor of indices names.
#ifndef GRAPHRUN_OPS_ARRAY_GATHER_SCATTER_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_GATHER_SCATTER_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

// Each index names a row of `params`. `updates` has a row for each, or is a scalar.
Status CheckScatterShapes(const SymbolicShape& params, const SymbolicShape& indices,
                          const SymbolicShape& updates);

// The last axis of `indices` holds the leading coordinates of a slice of `params`.
StatusOr<SymbolicShape> GatherNdShape(const SymbolicShape& params, const SymbolicShape& indices);

// Checks that `updates` has the shape that GatherNd would give. Returns the number of coordinates
// of a slice, or kUnknownDim.
StatusOr<int64_t> ScatterNdDepth(const SymbolicShape& params, const SymbolicShape& indices,
                                 const SymbolicShape& updates);

// Fails unless `value` may broadcast to `slice`. It may have more axes, if they are of size 1.
Status CheckAssignable(const SymbolicShape& slice, const SymbolicShape& value);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_GATHER_SCATTER_SHAPES_H_
