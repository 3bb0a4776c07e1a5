// Ops that pick, cut out or draw windows of images.
#include "ops/gradient_terms.h"
#include "ops/image/window_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

void PicksByChance(OpDefBuilder& op) {
  op.Attr("seed: int = 0").Attr("seed2: int = 0").SetIsStateful().Trait(trait::Random{});
}

REGISTER_OP("RandomCrop")
    .Input("image: T")
    .Input("size: int64")
    .Output("output: T")
    .Attr("T: {uint8, int8, int16, int32, int64, float, double}")
    .Apply(PicksByChance)
    .Deprecated(8, "use Slice at a random offset")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return RandomCropShape(c.shape(0), c.operand(1));
    }));

void ExtractsGlimpses(OpDefBuilder& op) {
  op.Input("input: float")
      .Input("size: int32")
      .Input("offsets: float")
      .Output("glimpse: float")
      .Attr("centered: bool = true")
      .Attr("normalized: bool = true")
      .Attr("uniform_noise: bool = true")
      .Attr("noise: string = 'uniform'")
      .Trait(trait::Resamples{})
      .SetShapeFn(SymbolicShapeFn(
          [](SymbolicContext& c) { return GlimpsesShape(c.shape(0), c.operand(1), c.shape(2)); }));
}

REGISTER_OP("ExtractGlimpse").Apply(ExtractsGlimpses);
REGISTER_OP("ExtractGlimpseV2").Apply(ExtractsGlimpses);

void DrawsBoxes(OpDefBuilder& op) {
  op.Input("images: T")
      .Input("boxes: float")
      .Output("output: T")
      .Attr("T: {float, half} = DT_FLOAT")
      .SetShapeFn(SymbolicShapeFn(
          [](SymbolicContext& c) { return DrawnBoxesShape(c.shape(0), c.shape(1)); }));
}

REGISTER_OP("DrawBoundingBoxes").Apply(DrawsBoxes);
REGISTER_OP("DrawBoundingBoxesV2").Apply(DrawsBoxes).Input("colors: float");

void PicksWindow(OpDefBuilder& op) {
  op.Input("image_size: T")
      .Input("bounding_boxes: float")
      .Output("begin: T")
      .Output("size: T")
      .Output("bboxes: float")
      .Attr("T: {uint8, int8, int16, int32, int64}")
      .SetShapeFn(SymbolicShapesFn(
          [](SymbolicContext& c) { return DistortedBoxShapes(c.shape(0), c.shape(1)); }));
}

void WindowConstraints(OpDefBuilder& op) {
  op.Attr("aspect_ratio_range: list(float) = [0.75, 1.33]")
      .Attr("area_range: list(float) = [0.05, 1.0]")
      .Attr("max_attempts: int = 100")
      .Attr("use_image_if_no_bounding_boxes: bool = false");
}

REGISTER_OP("SampleDistortedBoundingBox")
    .Apply(PicksWindow)
    .Apply(PicksByChance)
    .Attr("min_object_covered: float = 0.1")
    .Apply(WindowConstraints);

REGISTER_OP("SampleDistortedBoundingBoxV2")
    .Apply(PicksWindow)
    .Input("min_object_covered: float")
    .Apply(PicksByChance)
    .Apply(WindowConstraints);

REGISTER_OP("StatelessSampleDistortedBoundingBox")
    .Apply(PicksWindow)
    .Input("min_object_covered: float")
    .Input("seed: Tseed")
    .Attr("Tseed: {int32, int64}")
    .Apply(WindowConstraints);

REGISTER_GRADIENTS({"RandomCrop", "ExtractGlimpse", "DrawBoundingBoxes",
                    "SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2",
                    "StatelessSampleDistortedBoundingBox"},
                   nullptr);

}  // namespace
}  // namespace graphrun
