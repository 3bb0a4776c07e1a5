#include "ops/xla/arrays.h"

#include <algorithm>

#include "ops/xla/idioms.h"

namespace graphrun::hlo {
namespace {

bool HasSizes(Value x, const Sizes& sizes) {
  const std::optional<Dims> numbers = NumbersOf(sizes);
  const PartialTensorShape shape = x.shape();
  return numbers && shape.IsFullyDefined() && std::ranges::equal(*numbers, shape.dim_sizes());
}

Value PadEdges(Value x, Value filler, const Sizes& low, const Sizes& high) {
  if (AllAre(low, 0) && AllAre(high, 0)) return x;
  Sizes amounts;
  for (size_t axis = 0; axis < low.size(); ++axis) {
    amounts.insert(amounts.end(), {low[axis], high.at(axis)});
  }
  const Value table = Reshape(VectorOf(x.builder(), amounts), {std::ssize(low), 2});
  const std::optional<Tensor> known = KnownScalar(filler);
  const bool is_zero =
      known && known->tensor_data().find_first_not_of('\0') == std::string_view::npos;
  return is_zero ? Op("Pad", {x, table}) : Op("PadV2", {x, table, filler});
}

// Pads each element to a run of its own, and cuts the last run short.
Value PadBetween(Value x, Value filler, int axis, const Size& amount) {
  Require(amount.known().value_or(0) >= 0, "the interior padding is negative");
  Sizes sizes = SizesOf(x);
  Sizes none(sizes.size() + 1);
  Sizes after = none;
  after[axis + 1] = amount;
  const Value runs = PadEdges(Op("ExpandDims", {x, axis + 1}), filler, none, after);
  sizes[axis] = sizes[axis] * (amount + 1);
  return SliceAlong(Reshape(runs, sizes), axis, 0, Larger(sizes[axis] - amount, 0));
}

Sizes ClampedStarts(Value x, const Values& starts, const Sizes& window) {
  const Sizes sizes = SizesOf(x);
  Require(starts.size() == sizes.size() && window.size() == sizes.size(), "a slice of rank ",
          window.size(), " has ", starts.size(), " starts in a tensor of rank ", sizes.size());
  Sizes clamped;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const Size room = sizes[axis] - window[axis];
    Require(room.known().value_or(0) >= 0, "a slice is larger than its tensor along axis ", axis);
    const Size start = room.Is(0) ? 0 : Larger(Size(AsIndices(starts[axis])), 0);
    clamped.push_back(start.Is(0) ? start : Smaller(start, room));
  }
  return clamped;
}

}  // namespace

Value Reshape(Value x, const Sizes& sizes) {
  return HasSizes(x, sizes) ? x : Op("Reshape", {x, VectorOf(x.builder(), sizes)});
}

Value BroadcastTo(Value x, const Sizes& sizes) {
  return HasSizes(x, sizes) ? x : Op("BroadcastTo", {x, VectorOf(x.builder(), sizes)});
}

Value Reverse(Value x, DimsView axes) {
  return axes.empty() ? x : Op("ReverseV2", {x, build::Ints(axes.begin(), axes.end())});
}

Value Transpose(Value x, DimsView order) {
  Require(OtherAxes(order, RankOf(x)).empty(), "a permutation lacks axes");
  if (std::ranges::is_sorted(order)) return x;
  Dims moved(order.begin(), order.end());
  const PartialTensorShape shape = x.shape();
  moved.erase(
      std::remove_if(moved.begin(), moved.end(),
                     [&](int64_t axis) { return shape.dim_size(static_cast<int>(axis)) == 1; }),
      moved.end());
  if (std::ranges::is_sorted(moved)) return Reshape(x, Picked(SizesOf(x), order));
  return Op("Transpose", {x, build::Ints(order.begin(), order.end())});
}

Value Untransposed(Value x, DimsView order) {
  Dims inverse(order.size());
  for (int axis = 0; axis < std::ssize(order); ++axis) inverse.at(order[axis]) = axis;
  return Transpose(x, inverse);
}

Value Aligned(Value x, DimsView axes, int rank) {
  OtherAxes(axes, rank);
  Require(std::ssize(axes) == RankOf(x), "a tensor of rank ", x.rank(), " is broadcast along ",
          axes.size(), " axes");
  if (axes.empty()) return x;
  if (const Value kept = AsKeptReduction(x, axes, rank)) return kept;
  Dims order = OtherAxes({}, x.rank());
  std::ranges::sort(order, {}, [&](int64_t axis) { return axes[axis]; });
  x = Transpose(x, order);
  const int64_t first = axes[order.front()];
  if (first + x.rank() == rank) return x;
  if (x.shape().IsFullyDefined()) {
    Sizes sizes(rank - first, 1);
    for (int i = 0; i < x.rank(); ++i) sizes[axes[order[i]] - first] = SizeOf(x, i);
    return Reshape(x, sizes);
  }
  for (const int64_t axis : OtherAxes(axes, rank)) {
    if (axis > first) x = Op("ExpandDims", {x, static_cast<int>(axis - first)});
  }
  return x;
}

Value Iota(Builder& builder, const Size& count, int64_t axis, int rank) {
  return Aligned(builder.Op("Range", {0, count.In(builder), 1}), {axis}, rank);
}

Value Slice(Value x, const Sizes& starts, const Sizes& limits, const Sizes& strides) {
  if (AllAre(starts, 0) && AllAre(strides, 1) && HasSizes(x, limits)) return x;
  Builder& builder = x.builder();
  return Op("StridedSlice",
            {x, VectorOf(builder, starts), VectorOf(builder, limits), VectorOf(builder, strides)});
}

Value SliceAlong(Value x, int64_t axis, const Size& start, const Size& count, const Size& stride) {
  constexpr int kAxesOfAMask = 63;
  Require(axis >= 0 && axis < std::min(RankOf(x), kAxesOfAMask), "there is no axis ", axis);
  if (start.Is(0) && stride.Is(1) && count.known() && SizeOf(x, axis).Is(*count.known())) return x;
  Builder& builder = x.builder();
  Sizes starts(axis + 1);
  Sizes limits(axis + 1);
  Sizes strides(axis + 1, 1);
  starts[axis] = start;
  limits[axis] = start + count * stride;
  strides[axis] = stride;
  return Op("StridedSlice",
            {x, VectorOf(builder, starts), VectorOf(builder, limits), VectorOf(builder, strides)},
            {{"end_mask", (int64_t{1} << axis) - 1}});
}

Value Pad(Value x, Value filler, const Padding& padding) {
  const int rank = RankOf(x);
  Sizes low;
  Sizes high;
  for (int axis = 0; axis < rank; ++axis) {
    if (!padding.interior.at(axis).Is(0)) x = PadBetween(x, filler, axis, padding.interior[axis]);
    low.push_back(Larger(padding.low.at(axis), 0));
    high.push_back(Larger(padding.high.at(axis), 0));
  }
  x = PadEdges(x, filler, low, high);
  for (int axis = 0; axis < rank; ++axis) {
    const Size before = low[axis] - padding.low[axis];
    const Size after = high[axis] - padding.high[axis];
    if (before.Is(0) && after.Is(0)) continue;
    x = SliceAlong(x, axis, before, Larger(SizeOf(x, axis) - before - after, 0));
  }
  return x;
}

Value AsIndices(Value indices) {
  const DataType dtype = indices.dtype();
  Require(DataTypeIsInteger(dtype), "indices are ", dtype);
  if (dtype == DT_INT64) indices = Op("Maximum", {indices, double{INT32_MIN}});
  if (dtype != DT_INT32 && DataTypeSize(dtype) >= 4)
    indices = Op("Minimum", {indices, double{INT32_MAX}});
  return build::Cast(indices, DT_INT32);
}

Value DynamicSlice(Value x, const Values& starts, const Sizes& sizes) {
  const Sizes clamped = ClampedStarts(x, starts, sizes);
  if (HasSizes(x, sizes)) return x;
  return Op("Slice", {x, VectorOf(x.builder(), clamped), VectorOf(x.builder(), sizes)});
}

Value DynamicUpdateSlice(Value x, Value update, const Values& starts) {
  const Sizes window = SizesOf(update);
  const Sizes clamped = ClampedStarts(x, starts, window);
  if (HasSizes(x, window)) return update;
  Sizes limits;
  for (size_t axis = 0; axis < window.size(); ++axis)
    limits.push_back(clamped[axis] + window[axis]);
  Builder& builder = x.builder();
  return Op("TensorStridedSliceUpdate", {x, VectorOf(builder, clamped), VectorOf(builder, limits),
                                         VectorOf(builder, Sizes(window.size(), 1)), update});
}

}  // namespace graphrun::hlo
