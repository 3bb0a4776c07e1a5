// The shape arithmetic of ops that resize NHWC images, and where their output pixels lie.
#ifndef GRAPHRUN_OPS_IMAGE_RESIZE_SHAPES_H_
#define GRAPHRUN_OPS_IMAGE_RESIZE_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// What the input and the output have in the same place.
enum class ResizeAlignment {
  kFirstPixel,    // The centre of the top left pixel: TensorFlow's default.
  kCornerPixels,  // The centres of all corner pixels: `align_corners`.
  kEdges,         // The outer edges of the image: `half_pixel_centers`.
};

// Fails if both attrs are set.
StatusOr<ResizeAlignment> GetResizeAlignment(const AttrMap& attrs);

// Input pixels for each output pixel along one axis. It is a float because TensorFlow's is, and its
// rounding decides which pixels are read.
float ResizeScale(int64_t input_size, int64_t output_size, ResizeAlignment alignment);

// `size` is the new height and width.
StatusOr<SymbolicShape> ResizeShape(const SymbolicShape& images, const IndexOperand& size);

// The shape of `images`, given that of the gradient for their resized form.
StatusOr<SymbolicShape> ResizeGradientShape(const SymbolicShape& grads,
                                            const SymbolicShape& images);

// Each has a number for the height and one for the width.
Status CheckScaleAndTranslation(const SymbolicShape& scale, const SymbolicShape& translation);

// There is one projective transform of eight numbers, or one for each image.
StatusOr<SymbolicShape> ProjectedShape(const SymbolicShape& images, const SymbolicShape& transforms,
                                       const IndexOperand& size);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_IMAGE_RESIZE_SHAPES_H_
