// The shape arithmetic of ops on boxes, which are rows of [y1, x1, y2, x2].
#ifndef GRAPHRUN_OPS_IMAGE_DETECTION_SHAPES_H_
#define GRAPHRUN_OPS_IMAGE_DETECTION_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// [boxes, crop rows, crop columns, channels]
StatusOr<SymbolicShape> CropsShape(const SymbolicShape& image, const SymbolicShape& boxes,
                                   const SymbolicShape& box_indices, const IndexOperand& crop_size);

// For the gradient ops: fails unless `grads` may be the shape of crops of `image`, which it
// returns.
StatusOr<SymbolicShape> CroppedImageShape(const SymbolicShape& grads, const SymbolicShape& image,
                                          const SymbolicShape& boxes,
                                          const SymbolicShape& box_indices);

// The shape of that image, given its four sizes.
StatusOr<SymbolicShape> SpelledImageShape(const IndexOperand& image_size);

// Fails unless there is a score for each box. With `are_overlaps`, `boxes` is the square matrix of
// their overlaps.
Status CheckScoredBoxes(const SymbolicShape& boxes, const SymbolicShape& scores, bool are_overlaps);

// [batch, places for detections], for scores that are [batch, boxes, classes] and boxes that are
// [batch, boxes, classes or 1, 4].
StatusOr<Dims> DetectionsShape(const SymbolicShape& boxes, const SymbolicShape& scores,
                               const IndexOperand& most_per_class, const IndexOperand& most_in_all,
                               bool pads_per_class);

// Those of `most` boxes for each image, and of their scores. `scores` is [batch, rows, columns,
// anchors], and there are four deltas and four coordinates for each anchor.
StatusOr<SymbolicShapes> ProposalsShapes(const SymbolicShape& scores, const SymbolicShape& deltas,
                                         const SymbolicShape& image_info,
                                         const SymbolicShape& anchors, int64_t most);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_IMAGE_DETECTION_SHAPES_H_
