// The shape arithmetic of OneHot.
#ifndef GRAPHRUN_OPS_ARRAY_ONE_HOT_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_ONE_HOT_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

StatusOr<SymbolicShape> OneHotShape(const SymbolicShape& indices, const IndexOperand& depth,
                                    const SymbolicShape& on_value, const SymbolicShape& off_value,
                                    int64_t axis);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_ONE_HOT_SHAPES_H_
