#include "ops/image/resize_shapes.h"

namespace graphrun {

StatusOr<ResizeAlignment> GetResizeAlignment(const AttrMap& attrs) {
  const bool corners = attrs.at("align_corners").b();
  const AttrValue* const half_pixel_centers = attrs.Find("half_pixel_centers");
  const bool edges = half_pixel_centers != nullptr && half_pixel_centers->b();
  if (corners && edges) {
    return errors::InvalidArgument("align_corners and half_pixel_centers cannot both be true");
  }
  if (corners) return ResizeAlignment::kCornerPixels;
  return edges ? ResizeAlignment::kEdges : ResizeAlignment::kFirstPixel;
}

float ResizeScale(int64_t input_size, int64_t output_size, ResizeAlignment alignment) {
  const int64_t inset = alignment == ResizeAlignment::kCornerPixels && output_size > 1 ? 1 : 0;
  return static_cast<float>(input_size - inset) / static_cast<float>(output_size - inset);
}

StatusOr<SymbolicShape> ResizeShape(const SymbolicShape& images, const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, images.WithRank("images", 4));
  if (input[1] == 0 || input[2] == 0 || input[3] == 0) {
    return errors::InvalidArgument("images must have pixels and channels, found shape ", input);
  }
  TF_RETURN_IF_ERROR(size.ExpectVector("size", 2));
  TF_ASSIGN_OR_RETURN(const int64_t height, size.SizeAt("size", 0, /*minimum=*/1));
  TF_ASSIGN_OR_RETURN(const int64_t width, size.SizeAt("size", 1, /*minimum=*/1));
  return Dims{input[0], height, width, input[3]};
}

StatusOr<SymbolicShape> ResizeGradientShape(const SymbolicShape& grads,
                                            const SymbolicShape& images) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape original, images.WithRank("original_image", 4));
  TF_RETURN_IF_ERROR(grads.Expect("grads", {original[0], kUnknownDim, kUnknownDim, original[3]}));
  return original;
}

Status CheckScaleAndTranslation(const SymbolicShape& scale, const SymbolicShape& translation) {
  TF_RETURN_IF_ERROR(scale.Expect("scale", {2}));
  return translation.Expect("translation", {2});
}

StatusOr<SymbolicShape> ProjectedShape(const SymbolicShape& images, const SymbolicShape& transforms,
                                       const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, images.WithRank("images", 4));
  TF_RETURN_IF_ERROR(transforms.Expect("transforms", {kUnknownDim, 8}));
  if (IsKnownSize(transforms[0]) && transforms[0] != 1) {
    TF_RETURN_IF_ERROR(transforms.Expect("transforms", {input[0], 8}));
  }
  TF_RETURN_IF_ERROR(size.ExpectVector("output_shape", 2));
  TF_ASSIGN_OR_RETURN(const int64_t height, size.SizeAt("output_shape", 0, /*minimum=*/1));
  TF_ASSIGN_OR_RETURN(const int64_t width, size.SizeAt("output_shape", 1, /*minimum=*/1));
  return Dims{input[0], height, width, input[3]};
}

}  // namespace graphrun
