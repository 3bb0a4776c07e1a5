#include "ops/xla/windows.h"

#include <algorithm>

#include "ops/xla/arithmetic.h"
#include "ops/xla/bits.h"
#include "ops/xla/indexing.h"
#include "ops/xla/reduce.h"
#include "runtime/registry/strict_maximum.h"

namespace graphrun::hlo {
namespace {

using BodyKind = Computation::Kind;

// Those along which the result is not simply the input.
Dims AxesOfSliding(const Window& window) {
  Dims axes;
  for (int axis = 0; axis < std::ssize(window.sizes); ++axis) {
    if (!window.sizes[axis].Is(1) || !window.strides[axis].Is(1) || !window.low[axis].Is(0) ||
        !window.high[axis].Is(0)) {
      axes.push_back(axis);
    }
  }
  return axes;
}

bool IsUndilated(const Window& window) {
  return AllAre(window.dilations, 1) && AllAre(window.input_dilations, 1);
}

// JAX spells a running sum as a window of the whole axis, which starts out nearly all in padding.
Value AsScan(Value x, const Window& window, BodyKind kind) {
  const Dims axes = AxesOfSliding(window);
  if (axes.size() != 1 || (kind != BodyKind::kAdd && kind != BodyKind::kMultiply)) return {};
  const auto axis = static_cast<int>(axes[0]);
  const int64_t size = x.shape().dim_size(axis);
  const bool is_reversed = window.low[axis].Is(0);
  if (size < 1 || !window.sizes[axis].Is(size) || !window.strides[axis].Is(1) ||
      !window.low[axis].Is(is_reversed ? 0 : size - 1) ||
      !window.high[axis].Is(is_reversed ? size - 1 : 0)) {
    return {};
  }
  return Op(kind == BodyKind::kAdd ? "Cumsum" : "Cumprod", {x, axis}, {{"reverse", is_reversed}});
}

// For windows along one axis, or two that are neighbours: any other axes are a batch and channels.
Value AsPool(Value x, Value filler, const Window& window, BodyKind kind) {
  Dims axes = AxesOfSliding(window);
  const std::optional<Dims> sizes = NumbersOf(window.sizes);
  const std::optional<Dims> strides = NumbersOf(window.strides);
  if ((kind != BodyKind::kAdd && kind != BodyKind::kMaximum) || !DataTypeIsFloating(x.dtype()) ||
      !sizes || !strides || axes.empty() || axes.back() - axes.front() > 1) {
    return {};
  }
  if (kind == BodyKind::kMaximum && x.dtype() == DT_DOUBLE) return {};  // It has no strict kernel.
  const bool is_image = x.rank() == 4 && axes.front() >= 1 && axes.back() <= 2;
  if (is_image) axes = {1, 2};
  x = Pad(x, filler, window.AsPadding());
  Sizes shape = SizesOf(x);
  const absl::Span<const Size> all(shape);
  Sizes as_image = {Product(all.first(axes.front())), 1, 1, Product(all.subspan(axes.back() + 1))};
  std::vector<int64_t> pool_sizes(4, 1);
  std::vector<int64_t> pool_strides(4, 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto axis = static_cast<int>(axes[i]);
    as_image[i + 1] = shape[axis];
    pool_sizes[i + 1] = (*sizes)[axis];
    pool_strides[i + 1] = (*strides)[axis];
    shape[axis] = window.PositionsAlong(axis, shape[axis]);
  }
  if (Product(shape).Is(0)) return {};
  AttrMap attrs = {{"ksize", pool_sizes}, {"strides", pool_strides}, {"padding", "VALID"}};
  if (kind == BodyKind::kMaximum) attrs.Set(kStrictMaximumAttr, true);
  Value y = Op(kind == BodyKind::kAdd ? "AvgPool" : "MaxPool",
               {is_image ? x : Reshape(x, as_image)}, attrs);
  if (kind == BodyKind::kAdd) y = y * static_cast<double>(*Product(window.sizes).known());
  return is_image ? y : Reshape(y, shape);
}

Values SlicesAlong(Values all, int axis, const Size& start, const Size& count, const Size& stride) {
  for (Value& x : all) x = SliceAlong(x, axis, start, count, stride);
  return all;
}

Values Combined(const Computation& body, const Values& earlier, const Values& later) {
  return body.Apply(Joined(earlier, later), SizesOf(earlier.at(0)));
}

// Runs of 1, 2, 4, ... elements are each made of two of the last, and a window of a few of them.
Values SlideKnownWindow(Values runs, int axis, const Window& window, const Computation& body) {
  const Size dilation = window.dilations[axis];
  const Size count = window.PositionsAlong(axis, SizeOf(runs[0], axis));
  const int64_t size = *window.sizes[axis].known();
  Values result;
  Size covered = 0;
  for (int64_t length = 1;; length *= 2) {
    if ((size & length) != 0) {
      const Values part = SlicesAlong(runs, axis, covered * dilation, count, window.strides[axis]);
      result = result.empty() ? part : Combined(body, result, part);
      covered = covered + length;
    }
    if (covered.Is(size)) return result;
    const Size shift = dilation * length;
    const Size left = Larger(SizeOf(runs[0], axis) - shift, 0);
    runs = Combined(body, SlicesAlong(runs, axis, 0, left, 1),
                    SlicesAlong(runs, axis, shift, left, 1));
  }
}

Values SlideAnyWindow(const Values& inputs, int axis, const Window& window,
                      const Computation& body) {
  Builder& builder = inputs[0].builder();
  const Size count = window.PositionsAlong(axis, SizeOf(inputs[0], axis));
  const Size stride = window.strides[axis];
  const Values steps = {count.In(builder), stride.In(builder), window.dilations[axis].In(builder)};
  const auto width = std::ssize(inputs);
  const Values last = body.Repeat(
      window.sizes[axis] - 1,
      Joined(Joined(SlicesAlong(inputs, axis, 0, count, stride), inputs), steps),
      [&](const Computation& inner, const Size& i, const Values& all) {
        const auto sizes = all.begin() + 2 * width;
        const Values next = SlicesAlong({all.begin() + width, sizes}, axis,
                                        (i + 1) * Size(sizes[2]), Size(sizes[0]), Size(sizes[1]));
        return Joined(Combined(inner, {all.begin(), all.begin() + width}, next),
                      {all.begin() + width, all.end()});
      });
  return {last.begin(), last.begin() + width};
}

}  // namespace

void Window::SetPadding(const Sizes& table) {
  for (size_t i = 0; i < table.size(); ++i) (i % 2 == 0 ? low : high).push_back(table[i]);
}

void Window::Validate(int rank) {
  for (Sizes* list : {&sizes, &strides, &input_dilations, &dilations, &low, &high}) {
    const bool is_padding = list == &low || list == &high;
    if (list->empty()) list->resize(rank, is_padding ? 0 : 1);
    Require(std::ssize(*list) == rank, "a window has ", list->size(), " axes, not ", rank);
    for (const Size& size : *list) {
      Require(is_padding || size.known().value_or(1) >= (list == &sizes ? 0 : 1),
              "a size, stride or dilation of a window is ", size.known().value_or(0));
    }
  }
}

Padding Window::AsPadding() const {
  Padding padding{low, high, {}};
  for (const Size& dilation : input_dilations) padding.interior.push_back(dilation - 1);
  return padding;
}

Size Window::PositionsAlong(int axis, const Size& padded) const {
  const Size extent = (sizes.at(axis) - 1) * dilations.at(axis) + 1;
  if (extent.Is(1) && strides.at(axis).Is(1)) return padded;
  return Larger((padded - extent) / strides.at(axis) + 1, 0);
}

Values ReduceWindow(const Values& inputs, const Values& initial, Window window,
                    const Computation& body) {
  Values operands = Promoted(inputs, body);
  const Values first = Promoted(initial, body);
  const int rank = RankOf(operands[0]);
  window.Validate(rank);
  Require(!Product(window.sizes).Is(0), "a window is empty");
  if (IsUndilated(window) && IsNeutral(first[0], body.kind())) {
    if (const Value scan = AsScan(operands[0], window, body.kind())) return {scan};
    if (const Value pool = AsPool(operands[0], first[0], window, body.kind())) return {pool};
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] = Pad(operands[i], first[i], window.AsPadding());
  }
  for (int axis = 0; axis < rank; ++axis) {
    operands = window.sizes[axis].known() ? SlideKnownWindow(operands, axis, window, body)
                                          : SlideAnyWindow(operands, axis, window, body);
  }
  return WithInitialValues(operands, first, body);
}

// Goes through the offsets of all windows at once. An element's place is its index in the flat
// operand, or -1 in the padding.
Value SelectAndScatter(Value operand, Value source, Value initial, Window window,
                       const Computation& select, const Computation& scatter) {
  constexpr int64_t kLargestWindow = 4096;
  Builder& builder = operand.builder();
  const Sizes sizes = SizesOf(operand);
  const Sizes counts = SizesOf(source);
  window.Validate(operand.rank());
  const int64_t area = Product(window.sizes).known().value_or(INT64_MAX);
  if (area > kLargestWindow) {
    throw BuildError(
        errors::Unimplemented("the window of a select_and_scatter must be fixed, and "
                              "have at most ",
                              kLargestWindow, " elements"));
  }
  const Value nowhere = Size(-1).In(builder);
  const Values padded = {
      Pad(operand, build::Like(0, operand), window.AsPadding()),
      Pad(Reshape(Iota(builder, Product(sizes)), sizes), nowhere, window.AsPadding())};
  Values chosen;
  for (int64_t offset = 0; offset < area; ++offset) {
    Values next = padded;
    int64_t rest = offset;
    for (int axis = operand.rank() - 1; axis >= 0; --axis) {
      const int64_t size = *window.sizes[axis].known();
      next = SlicesAlong(next, axis, rest % size, counts.at(axis), window.strides[axis]);
      rest /= size;
    }
    if (!chosen.empty()) {
      const Value is_preferred = select.Apply({chosen[0], next[0]}, counts).at(0);
      const Value stays = Or(And(is_preferred, Op("NotEqual", {chosen[1], nowhere})),
                             Op("Equal", {next[1], nowhere}));
      next = {Select(stays, chosen[0], next[0]), Select(stays, chosen[1], next[1])};
    }
    chosen = next;
  }
  const Value places = Reshape(chosen.at(1), {Product(counts)});
  const Values scattered =
      ScatterRows({BroadcastTo(initial, {Product(sizes)})}, places,
                  Op("NotEqual", {places, nowhere}), {Reshape(source, {Product(counts)})}, scatter);
  return Reshape(scattered[0], sizes);
}

}  // namespace graphrun::hlo
