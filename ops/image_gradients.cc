// The gradients of cropping images and of changing their contrast.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// As in TensorFlow, the boxes get the gradient of the bilinear method, whichever was used.
REGISTER_GRADIENT("CropAndResize", [](const ForwardOp& op) -> Gradients {
  const Value image = op.input(0);
  const Value for_boxes =
      Op("CropAndResizeGradBoxes", {op.grad(), image, op.input(1), op.input(2)});
  if (!op.wants(0)) return {{}, for_boxes};  // It may be of integers.
  return {
      Op("CropAndResizeGradImage", {op.grad(), op.input(1), op.input(2), Shape(image)}, op.attrs()),
      for_boxes};
});

REGISTER_GRADIENT("CropAndResizeGradImage", [](const ForwardOp& op) -> Gradients {
  const Value crop_size = Op("Slice", {Shape(op.input(0)), Ints{1}, Ints{2}});
  return {Op("CropAndResize", {op.grad(), op.input(1), op.input(2), crop_size}, op.attrs()),
          Op("CropAndResizeGradBoxes", {op.input(0), op.grad(), op.input(1), op.input(2)})};
});

// The op is linear and symmetric in the images.
REGISTER_GRADIENT("AdjustContrastv2", [](const ForwardOp& op) -> Gradients {
  const Value mean = Op("Mean", {op.input(0), Ints{-3, -2}}, {{"keep_dims", true}});
  return {Op("AdjustContrastv2", {op.grad(), op.input(1)}),
          SumAll(Cast(op.grad() * (op.input(0) - mean), DT_FLOAT))};
});

}  // namespace
}  // namespace graphrun::build
