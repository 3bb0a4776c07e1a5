// Ops that decode and encode image files.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// Checks the contents, and gives [?, ?, channels].
Status DecodedShape(InferenceContext* c) {
  ShapeHandle unused;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 0, &unused));
  const int64_t channels = c->attrs().at("channels").i();
  if (channels < 0) return errors::InvalidArgument("channels must not be negative: ", channels);
  c->set_output_shape(0, {kUnknownDim, kUnknownDim, channels == 0 ? kUnknownDim : channels});
  return OkStatus();
}

Status CroppedShape(InferenceContext* c) {
  TF_RETURN_IF_ERROR(DecodedShape(c));
  ShapeHandle unused;
  TF_RETURN_IF_ERROR(c->Merge(c->input(1), c->Vector(4), &unused));
  const std::optional<Dims> window = c->input_integers(1);
  if (window && window->size() == 4 && (*window)[2] > 0 && (*window)[3] > 0) {
    c->set_output(0, c->MakeShape({(*window)[2], (*window)[3], c->Dim(c->output(0), 2)}));
  }
  return OkStatus();
}

Status ContentsToShape(InferenceContext* c, const PartialTensorShape& shape) {
  ShapeHandle unused;
  c->set_output_shape(0, shape);
  return c->WithRank(c->input(0), 0, &unused);
}

Status EncodedShape(InferenceContext* c) {
  ShapeHandle unused;
  c->set_output(0, c->Scalar());
  return c->WithRank(c->input(0), 3, &unused);
}

void JpegDecodingAttrs(OpDefBuilder& op) {
  op.Attr("channels: int = 0")
      .Attr("ratio: int = 1")
      .Attr("fancy_upscaling: bool = true")
      .Attr("try_recover_truncated: bool = false")
      .Attr("acceptable_fraction: float = 1.0")
      .Attr("dct_method: string = ''");
}

}  // namespace

REGISTER_OP("DecodeJpeg")
    .Input("contents: string")
    .Output("image: uint8")
    .Apply(JpegDecodingAttrs)
    .Trait(trait::ReadsStrings{"a JPEG image", ".jpg"})
    .SetShapeFn(DecodedShape);

REGISTER_OP("DecodeAndCropJpeg")
    .Input("contents: string")
    .Input("crop_window: int32")
    .Output("image: uint8")
    .Apply(JpegDecodingAttrs)
    .Trait(trait::ReadsStrings{"a JPEG image", ".jpg"})
    .SetShapeFn(CroppedShape);

REGISTER_OP("ExtractJpegShape")
    .Input("contents: string")
    .Output("image_shape: output_type")
    .Attr("output_type: {int32, int64} = DT_INT32")
    .SetShapeFn([](InferenceContext* c) { return ContentsToShape(c, {3}); });

REGISTER_OP("DecodePng")
    .Input("contents: string")
    .Output("image: dtype")
    .Attr("channels: int = 0")
    .Attr("dtype: {uint8, uint16} = DT_UINT8")
    .Trait(trait::ReadsStrings{"a PNG image", ".png"})
    .SetShapeFn(DecodedShape);

REGISTER_OP("DecodeBmp")
    .Input("contents: string")
    .Output("image: uint8")
    .Attr("channels: int = 0")
    .Trait(trait::ReadsStrings{"a BMP image", ".bmp"})
    .SetShapeFn(DecodedShape);

REGISTER_OP("DecodeGif")
    .Input("contents: string")
    .Output("image: uint8")
    .Trait(trait::ReadsStrings{"a GIF image", ".gif"})
    .SetShapeFn([](InferenceContext* c) {
      return ContentsToShape(c, {kUnknownDim, kUnknownDim, kUnknownDim, 3});
    });

REGISTER_OP("DecodeWebP")
    .Input("contents: string")
    .Output("image: dtype")
    .Attr("channels: int = 0")
    .Attr("dtype: {uint8} = DT_UINT8")
    .Trait(trait::ReadsStrings{"a WebP image", ".webp"})
    .SetShapeFn([](InferenceContext* c) {
      TF_RETURN_IF_ERROR(DecodedShape(c));
      ShapeHandle frames;
      TF_RETURN_IF_ERROR(c->Concatenate(c->Vector(c->UnknownDim()), c->output(0), &frames));
      c->set_output(0, frames);
      return OkStatus();
    });

REGISTER_OP("DecodeImage")
    .Input("contents: string")
    .Output("image: dtype")
    .Attr("channels: int = 0")
    .Attr("dtype: {uint8, uint16, float} = DT_UINT8")
    .Attr("expand_animations: bool = true")
    .Trait(trait::ReadsStrings{"a JPEG, PNG, GIF, BMP or WebP image", ".jpg"})
    .SetShapeFn([](InferenceContext* c) {
      return c->attrs().at("expand_animations").b() ? ContentsToShape(c, PartialTensorShape())
                                                    : DecodedShape(c);
    });

REGISTER_OP("EncodePng")
    .Input("image: T")
    .Output("contents: string")
    .Attr("compression: int = -1")
    .Attr("T: {uint8, uint16} = DT_UINT8")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle shape;
      TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(0), 3, &shape));
      TF_RETURN_IF_ERROR(c->Subshape(shape, 0, -3, &shape));
      c->set_output(0, shape);
      return OkStatus();
    });

REGISTER_OP("EncodeJpeg")
    .Input("image: uint8")
    .Output("contents: string")
    .Attr("format: {'', 'grayscale', 'rgb'} = ''")
    .Attr("quality: int = 95")
    .Attr("progressive: bool = false")
    .Attr("optimize_size: bool = false")
    .Attr("chroma_downsampling: bool = true")
    .Attr("density_unit: {'in', 'cm'} = 'in'")
    .Attr("x_density: int = 300")
    .Attr("y_density: int = 300")
    .Attr("xmp_metadata: string = ''")
    .SetShapeFn(EncodedShape);

REGISTER_OP("EncodeJpegVariableQuality")
    .Input("images: uint8")
    .Input("quality: int32")
    .Output("contents: string")
    .SetShapeFn(EncodedShape);

}  // namespace graphrun
