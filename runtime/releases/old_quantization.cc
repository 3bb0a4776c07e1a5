#include <limits>

#include "runtime/releases/old_formulas.h"

namespace graphrun::build::old {
namespace {

Value LargerMagnitude(Value a, Value b) { return Op("Maximum", {Op("Abs", {a}), Op("Abs", {b})}); }

// The range of the mode SCALED, which today's ops keep to if they are told that it is narrow.
Value WithSymmetricRange(Lowering& node, std::string_view op, Value min, Value max) {
  const DataType levels = node.attr("T").type();
  const bool is_signed = levels != DT_QUINT8 && levels != DT_QUINT16;
  const Value limit = LargerMagnitude(min, max);
  AttrMap attrs = node.attrs();
  attrs.Set("narrow_range", is_signed);
  attrs.Set("ensure_minimum_range", 0.0F);
  return Op(op, {node.input(0), is_signed ? -limit : Like(0, limit), limit}, std::move(attrs));
}

// What the three versions of QuantizeAndDequantize hold in their attrs or their inputs.
struct FakeQuantizer {
  explicit FakeQuantizer(Lowering& node)
      : x(node.input(0)),
        is_signed(node.attr("signed_input").b()),
        has_range(node.attr("range_given").b()) {
    if (x.dtype() != DT_DOUBLE) x = Cast(x, DT_FLOAT);
    if (!has_range) {
      const Value elements = Op("Reshape", {x, Ints{-1}});
      min = Op("Min", {elements, 0});
      max = Op("Max", {elements, 0});
    } else if (node.num_inputs() == 1) {
      min = Like(node.attr("input_min").f(), x);
      max = Like(node.attr("input_max").f(), x);
    } else {
      min = Cast(node.input(1), x.dtype());
      max = Cast(node.input(2), x.dtype());
    }
    const Value bits = node.num_inputs() == 4
                           ? Cast(node.input(3), DT_INT64)
                           : x.builder().Constant(Tensor::Scalar<int64>(node.attr("num_bits").i()));
    highest_level = Cast(Op("LeftShift", {1.0, is_signed ? bits - 1 : bits}) - 1, x.dtype());
  }

  // `values` on a grid that starts from `low`.
  static Value Round(Value values, Value low, Value scale, Value step) {
    return Op("Floor", {(values - low) * scale + 0.5}) * step + low;
  }

  // Only a given range clamps.
  Value Within(Value low, Value high) const {
    return has_range ? Op("Maximum", {Op("Minimum", {x, high}), low}) : x;
  }

  Value x;
  bool is_signed;
  bool has_range;
  Value min;
  Value max;
  Value highest_level;
};

}  // namespace

std::vector<Value> QuantizeScaled(Lowering& node) {
  const Value min = node.input(1);
  const Value max = node.input(2);
  const Value low = Op("Minimum", {min, 0.0});
  const Value least_width = Op("Maximum", {LargerMagnitude(min, max), 1.0}) * 0.01;
  const Value high = Op("Maximum", {Op("Maximum", {max, low + least_width}), 0.0});
  const Value levels = WithSymmetricRange(node, "QuantizeV2", low, high);
  return {levels, levels.sibling(1), levels.sibling(2)};
}

std::vector<Value> DequantizeScaled(Lowering& node) {
  return {WithSymmetricRange(node, "Dequantize", node.input(1), node.input(2))};
}

std::vector<Value> RoundSymmetrically(Lowering& node) {
  const FakeQuantizer q(node);
  const Value zero = Like(0, q.x);
  const Value high = LargerMagnitude(q.min, q.max);
  const Value low = q.is_signed ? -high : zero;
  const Value scale = q.highest_level / high;
  const Value rounded = FakeQuantizer::Round(q.Within(low, high), low, scale, 1 / scale);
  return {Cast(Where(Op("Equal", {high, zero}), zero, rounded), node.output_type(0))};
}

// The range is fitted to the levels as it is today.
std::vector<Value> RoundTiesUp(Lowering& node) {
  const FakeQuantizer q(node);
  const Value lowest_level = q.is_signed ? -q.highest_level - 1 : Like(0, q.x);
  const auto scale_for = [&](Value level, Value limit) {
    const double most = q.x.dtype() == DT_DOUBLE ? std::numeric_limits<double>::max()
                                                 : std::numeric_limits<float>::max();
    return Where(Op("Greater", {level * limit, 0.0}), level / limit, Like(most, q.x));
  };
  const Value scale_of_min = scale_for(lowest_level, q.min);
  const Value scale_of_max = scale_for(q.highest_level, q.max);
  const Value min_decides = Op("Less", {scale_of_min, scale_of_max});
  const Value scale = Where(min_decides, scale_of_min, scale_of_max);
  const Value step = Where(min_decides, q.min / lowest_level, q.max / q.highest_level);
  const Value low = Where(min_decides, q.min, lowest_level * step);
  const Value high = Where(min_decides, q.highest_level * step, q.max);
  return {Cast(FakeQuantizer::Round(q.Within(low, high), low, scale, step), node.output_type(0))};
}

}  // namespace graphrun::build::old
