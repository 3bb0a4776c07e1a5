// Ops that normalise or resize quantised NHWC images.
#include "ops/image/resize_shapes.h"
#include "ops/quantized/quantization_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

// The range of the input is at `min_input` and after it.
StatusOr<SymbolicShapes> ImagesWithRange(SymbolicContext& c, const StatusOr<SymbolicShape>& images,
                                         int min_input) {
  TF_RETURN_IF_ERROR(images.status());
  TF_RETURN_IF_ERROR(
      RangeShape({}, kNoChannelAxis, c.shape(min_input), c.shape(min_input + 1)).status());
  return SymbolicShapes{*images, Dims{}, Dims{}};
}

REGISTER_OP("QuantizedBatchNormWithGlobalNormalization")
    .Apply([](OpDefBuilder& op) {
      for (const char* name : {"t", "m", "v", "beta", "gamma"}) {
        op.Input(StrCat(name, ": Tinput"))
            .Input(StrCat(name, "_min: float"))
            .Input(StrCat(name, "_max: float"));
      }
    })
    .Output("result: out_type")
    .Output("result_min: float")
    .Output("result_max: float")
    .Attr("Tinput: quantizedtype")
    .Attr("out_type: quantizedtype")
    .Attr("variance_epsilon: float")
    .Attr("scale_after_normalization: bool")
    .Trait(trait::Layer{})
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      const SymbolicShapes statistics = {c.shape(3), c.shape(6), c.shape(9), c.shape(12)};
      return ImagesWithRange(c, QuantizedBatchNormShape(c.shape(0), statistics), 1);
    }));

REGISTER_OP("QuantizedInstanceNorm")
    .Input("x: T")
    .Input("x_min: float")
    .Input("x_max: float")
    .Output("y: T")
    .Output("y_min: float")
    .Output("y_max: float")
    .Attr("T: quantizedtype")
    .Attr("output_range_given: bool = false")
    .Attr("given_y_min: float = 0.0")
    .Attr("given_y_max: float = 0.0")
    .Attr("variance_epsilon: float = 1e-05")
    .Attr("min_separation: float = 0.001")
    .Trait(trait::Layer{})
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return ImagesWithRange(c, c.shape(0).WithRank("x", 4), 1);
    }));

REGISTER_OP("QuantizedResizeBilinear")
    .Input("images: T")
    .Input("size: int32")
    .Input("min: float")
    .Input("max: float")
    .Output("resized_images: T")
    .Output("out_min: float")
    .Output("out_max: float")
    .Attr("T: {quint8, qint32, float}")
    .Attr("align_corners: bool = false")
    .Attr("half_pixel_centers: bool = false")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return ImagesWithRange(c, ResizeShape(c.shape(0), c.operand(1)), 2);
    }));

}  // namespace
}  // namespace graphrun
