// The shape arithmetic of DynamicStitch.
#ifndef GRAPHRUN_OPS_ARRAY_DYNAMIC_STITCH_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_DYNAMIC_STITCH_SHAPES_H_

#include "ops/array/concat_shapes.h"
#include "ops/shape_algebra.h"

namespace graphrun {

StatusOr<SymbolicShape> DynamicStitchShape(absl::Span<const IndexOperand> indices,
                                           ShapeAtIndex data);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_DYNAMIC_STITCH_SHAPES_H_
