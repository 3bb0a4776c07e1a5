// Ops that resize or warp images, and their gradients.
#include "ops/image/resize_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> InferResize(SymbolicContext& c) {
  return ResizeShape(c.shape(0), c.operand(1));
}

StatusOr<SymbolicShape> InferResizeGradient(SymbolicContext& c) {
  return ResizeGradientShape(c.shape(0), c.shape(1));
}

template <StatusOr<SymbolicShape> (*kInfer)(SymbolicContext&)>
void ScalesAndTranslates(OpDefBuilder& op) {
  op.Input("scale: float")
      .Input("translation: float")
      .Attr("kernel_type: string = 'lanczos3'")
      .Attr("antialias: bool = true")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
        TF_RETURN_IF_ERROR(CheckScaleAndTranslation(c.shape(2), c.shape(3)));
        return kInfer(c);
      }));
}

void ProjectiveSignature(OpDefBuilder& op) {
  op.Input("images: dtype")
      .Input("transforms: float")
      .Input("output_shape: int32")
      .Output("transformed_images: dtype")
      .Attr("dtype: {uint8, int32, int64, half, bfloat16, float, double}")
      .Attr("interpolation: string")
      .Attr("fill_mode: string = 'CONSTANT'")
      .Trait(trait::Resamples{})
      .SetShapeFn(SymbolicShapeFn(
          [](SymbolicContext& c) { return ProjectedShape(c.shape(0), c.shape(1), c.operand(2)); }));
}

}  // namespace

REGISTER_OP("ResizeBilinear")
    .Input("images: T")
    .Input("size: int32")
    .Output("resized_images: float")
    .Attr("T: {int8, uint8, int16, uint16, int32, int64, bfloat16, half, float, double}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn(InferResize));

REGISTER_OP("ResizeNearestNeighbor")
    .Input("images: T")
    .Input("size: int32")
    .Output("resized_images: T")
    .Attr("T: {int8, uint8, int16, uint16, int32, int64, half, float, double, bfloat16}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn(InferResize));

REGISTER_OP("ResizeBicubic")
    .Input("images: T")
    .Input("size: int32")
    .Output("resized_images: float")
    .Attr("T: {int8, uint8, int16, uint16, int32, int64, half, float, double, bfloat16}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn(InferResize));

REGISTER_OP("ResizeArea")
    .Input("images: T")
    .Input("size: int32")
    .Output("resized_images: float")
    .Attr("T: {int8, uint8, int16, uint16, int32, int64, half, float, double, bfloat16}")
    .Attr("align_corners: bool = false")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn(InferResize));

REGISTER_OP("ResizeBicubicGrad")
    .Input("grads: float")
    .Input("original_image: T")
    .Output("output: T")
    .Attr("T: {float, double}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .SetShapeFn(SymbolicShapeFn(InferResizeGradient));

REGISTER_OP("ResizeBilinearGrad")
    .Input("grads: float")
    .Input("original_image: T")
    .Output("output: T")
    .Attr("T: {float, bfloat16, half, double}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .SetShapeFn(SymbolicShapeFn(InferResizeGradient));

REGISTER_OP("ResizeNearestNeighborGrad")
    .Input("grads: T")
    .Input("size: int32")
    .Output("output: T")
    .Attr("T: {uint8, int8, int32, half, float, double, bfloat16}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .SetShapeFn(SymbolicShapeFn(InferResize));

REGISTER_OP("ScaleAndTranslate")
    .Input("images: T")
    .Input("size: int32")
    .Output("resized_images: float")
    .Attr("T: {int8, uint8, int16, uint16, int32, int64, bfloat16, half, float, double}")
    .Trait(trait::Resamples{})
    .Apply(ScalesAndTranslates<InferResize>);

REGISTER_OP("ScaleAndTranslateGrad")
    .Input("grads: T")
    .Input("original_image: T")
    .Output("output: T")
    .Attr("T: {float}")
    .Apply(ScalesAndTranslates<InferResizeGradient>);

REGISTER_OP("ImageProjectiveTransformV2").Apply(ProjectiveSignature);
REGISTER_OP("ImageProjectiveTransformV3").Apply(ProjectiveSignature).Input("fill_value: float");

}  // namespace graphrun
