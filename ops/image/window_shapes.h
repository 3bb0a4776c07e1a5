// The shape arithmetic of ops that pick, cut out or draw windows of images.
#ifndef GRAPHRUN_OPS_IMAGE_WINDOW_SHAPES_H_
#define GRAPHRUN_OPS_IMAGE_WINDOW_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// [rows, columns, channels], of one image.
StatusOr<SymbolicShape> RandomCropShape(const SymbolicShape& image, const IndexOperand& size);

// [batch, rows, columns, channels]
StatusOr<SymbolicShape> GlimpsesShape(const SymbolicShape& images, const IndexOperand& size,
                                      const SymbolicShape& offsets);

// That of the images, each of which has as many boxes.
StatusOr<SymbolicShape> DrawnBoxesShape(const SymbolicShape& images, const SymbolicShape& boxes);

// Those of the window's start, its size and its box.
StatusOr<SymbolicShapes> DistortedBoxShapes(const SymbolicShape& image_size,
                                            const SymbolicShape& boxes);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_IMAGE_WINDOW_SHAPES_H_
