// The shape rule of ops on colours.
#ifndef GRAPHRUN_OPS_IMAGE_COLOR_SHAPES_H_
#define GRAPHRUN_OPS_IMAGE_COLOR_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// `images`, which have at least `min_rank` dimensions, and three channels in the last.
inline StatusOr<SymbolicShape> ColorShape(const SymbolicShape& images, int min_rank) {
  TF_RETURN_IF_ERROR(ExpectMinRank("images", images, min_rank));
  return MergeShapes("images", images, JoinShapes(WithoutLast(images, 1), Dims{3}));
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_IMAGE_COLOR_SHAPES_H_
