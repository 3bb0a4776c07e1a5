// Ops that change the colours of images, which are [..., rows, columns, channels].
#include "ops/image/color_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> AdjustedShape(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(ExpectMinRank("images", c.shape(0), 3));
  for (int i = 1; i < c.num_inputs(); ++i) {
    TF_RETURN_IF_ERROR(c.shape(i).Expect("a factor or limit", {}));
  }
  return c.shape(0);
}

REGISTER_OP("AdjustContrast")
    .Input("images: T")
    .Input("contrast_factor: float")
    .Input("min_value: float")
    .Input("max_value: float")
    .Output("output: float")
    .Attr("T: {uint8, int8, int16, int32, int64, float, double}")
    .Deprecated(2, "use AdjustContrastv2")
    .SetShapeFn(SymbolicShapeFn(AdjustedShape));

REGISTER_OP("AdjustContrastv2")
    .Input("images: T")
    .Input("contrast_factor: float")
    .Output("output: T")
    .Attr("T: {half, float} = DT_FLOAT")
    .SetShapeFn(SymbolicShapeFn(AdjustedShape));

void ColorAdjustment(OpDefBuilder& op) {
  op.Input("images: T")
      .Output("output: T")
      .Attr("T: {half, float} = DT_FLOAT")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape images, AdjustedShape(c));
        return ColorShape(images, /*min_rank=*/3);
      }));
}

REGISTER_OP("AdjustHue").Apply(ColorAdjustment).Input("delta: float");
REGISTER_OP("AdjustSaturation").Apply(ColorAdjustment).Input("scale: float");

void ColorConversion(OpDefBuilder& op) {
  op.Input("images: T")
      .Output("output: T")
      .Attr("T: {half, bfloat16, float, double} = DT_FLOAT")
      .SetShapeFn(SymbolicShapeFn(
          [](SymbolicContext& c) { return ColorShape(c.shape(0), /*min_rank=*/1); }));
}

REGISTER_OP("RGBToHSV").Apply(ColorConversion);
REGISTER_OP("HSVToRGB").Apply(ColorConversion);

}  // namespace
}  // namespace graphrun
