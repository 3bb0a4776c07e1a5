#include "ops/image/window_shapes.h"

namespace graphrun {
namespace {

StatusOr<Dims> WindowSize(const IndexOperand& size) {
  TF_RETURN_IF_ERROR(size.ExpectVector("size", 2));
  TF_ASSIGN_OR_RETURN(const int64_t rows, size.SizeAt("size", 0));
  TF_ASSIGN_OR_RETURN(const int64_t columns, size.SizeAt("size", 1));
  return Dims{rows, columns};
}

}  // namespace

StatusOr<SymbolicShape> RandomCropShape(const SymbolicShape& image, const IndexOperand& size) {
  TF_RETURN_IF_ERROR(image.WithRank("image", 3).status());
  TF_ASSIGN_OR_RETURN(const Dims window, WindowSize(size));
  return SymbolicShape(Dims{window[0], window[1], image[2]});
}

StatusOr<SymbolicShape> GlimpsesShape(const SymbolicShape& images, const IndexOperand& size,
                                      const SymbolicShape& offsets) {
  TF_RETURN_IF_ERROR(images.WithRank("input", 4).status());
  TF_ASSIGN_OR_RETURN(const Dims window, WindowSize(size));
  TF_ASSIGN_OR_RETURN(const SymbolicShape pairs,
                      MergeShapes("offsets", offsets, Dims{images[0], 2}));
  return SymbolicShape(Dims{pairs[0], window[0], window[1], images[3]});
}

StatusOr<SymbolicShape> DrawnBoxesShape(const SymbolicShape& images, const SymbolicShape& boxes) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, images.WithRank("images", 4));
  if (IsKnownSize(shape[3]) && shape[3] != 1 && shape[3] != 3 && shape[3] != 4)
    return errors::InvalidArgument("images must have 1, 3 or 4 channels, found shape ", shape);
  TF_RETURN_IF_ERROR(boxes.Expect("boxes", {shape[0], kUnknownDim, 4}));
  return shape;
}

StatusOr<SymbolicShapes> DistortedBoxShapes(const SymbolicShape& image_size,
                                            const SymbolicShape& boxes) {
  TF_RETURN_IF_ERROR(image_size.Expect("image_size", {3}));
  TF_RETURN_IF_ERROR(boxes.Expect("bounding_boxes", {kUnknownDim, kUnknownDim, 4}));
  return SymbolicShapes{Dims{3}, Dims{3}, Dims{1, 1, 4}};
}

}  // namespace graphrun
