// The shape arithmetic of Bitcast.
#ifndef GRAPHRUN_OPS_ARRAY_BITCAST_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_BITCAST_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// A narrower type gains a last axis, and a wider one consumes it.
StatusOr<SymbolicShape> BitcastShape(const SymbolicShape& input, DataType from, DataType to);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_BITCAST_SHAPES_H_
