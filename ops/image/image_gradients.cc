// The gradients of cropping images, and of changing their colours.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The nearest pixel stays the same while a box moves a little.
Value ForBoxes(const ForwardOp& op, Value for_crops, Value image) {
  if (op.attr("method").s() == "nearest") return ZerosLike(op.input(1));
  return Op("CropAndResizeGradBoxes", {for_crops, image, op.input(1), op.input(2)});
}

REGISTER_GRADIENT("CropAndResize", [](const ForwardOp& op) -> Gradients {
  const Value image = op.input(0);
  const Value for_boxes = ForBoxes(op, op.grad(), image);
  if (!op.wants(0)) return {{}, for_boxes};  // It may be of integers.
  return {
      Op("CropAndResizeGradImage", {op.grad(), op.input(1), op.input(2), Shape(image)}, op.attrs()),
      for_boxes};
});

REGISTER_GRADIENT("CropAndResizeGradImage", [](const ForwardOp& op) -> Gradients {
  const Value crop_size = Op("Slice", {Shape(op.input(0)), Ints{1}, Ints{2}});
  return {Op("CropAndResize", {op.grad(), op.input(1), op.input(2), crop_size}, op.attrs()),
          ForBoxes(op, op.input(0), op.grad())};
});

// The op is linear and symmetric in the images.
REGISTER_GRADIENT("AdjustContrastv2", [](const ForwardOp& op) -> Gradients {
  const Value mean = Op("Mean", {op.input(0), Ints{-3, -2}}, {{"keep_dims", true}});
  return {Op("AdjustContrastv2", {op.grad(), op.input(1)}),
          SumAll(Cast(op.grad() * (op.input(0) - mean), DT_FLOAT))};
});

Value ChannelsAt(Value colors, const Ints& order) { return Op("GatherV2", {colors, order, -1}); }

Value SumOverChannels(Value colors) { return Op("Sum", {colors, -1}, {{"keep_dims", true}}); }

// Of equal channels, the first counts as the strongest and the last as the weakest.
REGISTER_GRADIENT("RGBToHSV", [](const ForwardOp& op) -> Gradients {
  const Value rgb = op.input();
  const Ints reversed = {2, 1, 0};
  const auto marked = [&rgb](Value index) {
    return Op("OneHot", {index, 3, Like(1, rgb), Like(0, rgb)});
  };
  const Value is_high = marked(Op("ArgMax", {rgb, -1}));
  const Value is_low = ChannelsAt(marked(Op("ArgMin", {ChannelsAt(rgb, reversed), -1})), reversed);
  const Value high = SumOverChannels(is_high * rgb);
  const Value low = SumOverChannels(is_low * rgb);
  const auto over = [](Value a, Value b) { return Op("DivNoNan", {a, b}); };

  // Within its third of the turn, the hue is the difference of the other two channels, over the
  // range.
  const Value turn = ChannelsAt(is_high, {2, 0, 1}) - ChannelsAt(is_high, {1, 2, 0});
  const Value offset = over(SumOverChannels(turn * rgb), high - low);
  const Value hue_slope = over(turn - offset * (is_high - is_low), 6 * (high - low));
  const Value saturation_slope = over(is_high * over(low, high) - is_low, high);
  return {ChannelsAt(op.grad(), {0}) * hue_slope + ChannelsAt(op.grad(), {1}) * saturation_slope +
          ChannelsAt(op.grad(), {2}) * is_high};
});

// A channel is value (1 - saturation (1 - share)). Its share is a clamped tent over the hue.
REGISTER_GRADIENT("HSVToRGB", [](const ForwardOp& op) -> Gradients {
  const Value hsv = op.input();
  const auto by_channel = [&](const std::vector<double>& numbers) {
    return Cast(op.builder().Constant(Tensor::FromValues<double>({3}, numbers)), hsv.dtype());
  };
  const Value saturation = ChannelsAt(hsv, {1});
  const Value value = ChannelsAt(hsv, {2});
  const Value offset = 6 * ChannelsAt(hsv, {0}) - by_channel({3, 2, 4});
  const Value direction = by_channel({1, -1, -1});
  const Value tent = direction * Op("Abs", {offset}) + by_channel({-1, 2, 2});
  const Value share = Op("Minimum", {Op("Maximum", {tent, 0.}), 1.});
  const Value share_slope =
      Cast(Op("Equal", {share, tent}), hsv.dtype()) * 6 * direction * Op("Sign", {offset});
  return {Op("ConcatV2", {SumOverChannels(op.grad() * share_slope) * saturation * value,
                          SumOverChannels(op.grad() * (share - 1)) * value,
                          SumOverChannels(op.grad() * (1 - saturation * (1 - share))), -1})};
});

}  // namespace
}  // namespace graphrun::build
