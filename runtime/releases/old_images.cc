#include <limits>

#include "runtime/releases/old_formulas.h"

namespace graphrun::build::old {
namespace {

// For each of `count` pixels along an axis, the one of `sources` that it copies.
Value FlooredSources(Value sources, Value count) {
  const Value gaps = Op("Maximum", {count - 1, 1});
  const Value scale = Cast(sources - 1, DT_FLOAT) / Cast(gaps, DT_FLOAT);
  const Value positions = Cast(Op("Range", {0, count, 1}), DT_FLOAT) * scale;
  return Op("Minimum", {Cast(positions, DT_INT32), sources - 1});
}

// The height and the width that a resizing op is asked for.
std::pair<Value, Value> TargetSize(Lowering& node) {
  const Value height = Op("Unpack", {node.input(1)}, {{"num", 2}});
  return {height, height.sibling(1)};
}

}  // namespace

std::vector<Value> Resize(Lowering& node) {
  const Value images = node.input(0);
  const auto [height, width] = TargetSize(node);
  const Value rows = Op("GatherV2", {images, FlooredSources(SizeOf(images, 1), height), 1});
  return {Op("GatherV2", {rows, FlooredSources(SizeOf(images, 2), width), 2})};
}

std::vector<Value> ResizeGradient(Lowering& node) {
  const Value grads = node.input(0);
  const auto [height, width] = TargetSize(node);
  const Value rows = FlooredSources(height, SizeOf(grads, 1));
  const Value columns = FlooredSources(width, SizeOf(grads, 2));
  const Value pixels = Op("ExpandDims", {rows * width, 1}) + columns;
  const Value by_pixel = Op("Transpose", {grads, Ints{1, 2, 0, 3}});
  const Value sums = Op("UnsortedSegmentSum", {by_pixel, pixels, height * width});
  const Value shape = Op("Pack", {SizeOf(grads, 0), height, width, SizeOf(grads, 3)});
  return {Op("Reshape", {Op("Transpose", {sums, Ints{1, 0, 2}}), shape})};
}

// Each version of the op has one more input than the last, but for the fourth.
std::vector<Value> SuppressAtThreshold(Lowering& node) {
  const Value boxes = node.input(0);
  const auto input_or = [&](int index, double otherwise) {
    return index < node.num_inputs() ? Cast(node.input(index), boxes.dtype())
                                     : Like(otherwise, boxes);
  };
  const double threshold = node.num_inputs() == 3 ? node.attr("iou_threshold").f() : 0;
  const Value indices = Op("_NonMaxSuppressionV5UpTo2_4",
                           {boxes, node.input(1), node.input(2), input_or(3, threshold),
                            input_or(4, -std::numeric_limits<double>::infinity()), input_or(5, 0)},
                           node.attrs());
  std::vector<Value> outputs = {indices};
  if (node.num_outputs() == 3) outputs.push_back(indices.sibling(1));
  if (node.num_outputs() > 1) outputs.push_back(indices.sibling(2));
  return outputs;
}

std::vector<Value> SuppressOverlapAtThreshold(Lowering& node) {
  const Value is_ruled_out = Op("GreaterEqual", {node.input(0), node.input(3)});
  return {Op("NonMaxSuppressionWithOverlaps",
             {Cast(is_ruled_out, DT_FLOAT), node.input(1), node.input(2), 0.5, node.input(4)})};
}

}  // namespace graphrun::build::old
