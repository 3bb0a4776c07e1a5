// Both operations see the operand as rows: the axes along which a window has a position of its own
// are merged into one, and the axes that every window spans make up a row.
#include "ops/xla/indexing.h"

#include <algorithm>
#include <map>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"
#include "ops/xla/reduce.h"

namespace graphrun::hlo {
namespace {

bool Has(const Dims& axes, int64_t axis) { return std::ranges::count(axes, axis) > 0; }

// Where the windows lie. The tensors of indices broadcast to `shape`.
struct Addresses {
  Dims axes;       // Of the operand: those that are merged.
  Dims row_axes;   // The others.
  Values indices;  // For each of `axes`.
  Sizes shape;     // The batch, and the window along those of `axes` that are not collapsed.

  // Where each axis of `shape`, and then of a row, is in the result of a gather.
  Dims order;
};

// The starts along each axis of the operand that has any, with the rank of the batch.
std::map<int64_t, Value> StartsByAxis(Value indices, const IndexingAxes& axes, Sizes& batch) {
  indices = AsIndices(indices);
  const int rank = RankOf(indices);
  const bool has_components = axes.component_axis != rank;
  const Dims batch_axes = OtherAxes(has_components ? Dims{axes.component_axis} : Dims(), rank);
  batch = Picked(SizesOf(indices), batch_axes);
  const auto count = std::ssize(axes.indexed);
  Require((has_components ? SizeOf(indices, axes.component_axis) : 1).Is(count),
          "the indices do not have ", count, " components");

  std::map<int64_t, Value> starts;
  for (int i = 0; i < count; ++i) {
    starts[axes.indexed[i]] =
        count == 1 ? Reshape(indices, batch)
                   : Op("GatherV2", {indices, i, static_cast<int>(axes.component_axis)});
  }
  Require(axes.operand_batching.size() == axes.indices_batching.size(),
          "the operand and the indices have different numbers of batching axes");
  for (size_t i = 0; i < axes.operand_batching.size(); ++i) {
    Require(Has(batch_axes, axes.indices_batching[i]), "axis ", axes.indices_batching[i],
            " of the indices is not one of their batch");
    const auto axis =
        std::ranges::find(batch_axes, axes.indices_batching.at(i)) - batch_axes.begin();
    Sizes sizes(batch.size(), 1);
    sizes.at(axis) = batch.at(axis);
    starts[axes.operand_batching[i]] = Reshape(Iota(indices.builder(), batch[axis]), sizes);
  }
  return starts;
}

// `spans(axis)` says whether an axis without an index may be a part of the rows.
Addresses Locate(Value operand, Value indices, const IndexingAxes& axes, const Sizes& window,
                 bool clamps, absl::FunctionRef<bool(int64_t)> spans) {
  Builder& builder = operand.builder();
  const int rank = RankOf(operand);
  OtherAxes(Joined(axes.indexed, axes.operand_batching), rank);
  const Dims window_axes = OtherAxes(Joined(axes.collapsed, axes.operand_batching), rank);
  Require(window_axes.size() == axes.window.size(), "a window has ", axes.window.size(),
          " axes, and the operand leaves ", window_axes.size());
  Addresses at;
  const std::map<int64_t, Value> starts = StartsByAxis(indices, axes, at.shape);
  const auto batch_rank = static_cast<int>(at.shape.size());
  at.order = OtherAxes(axes.window, batch_rank + static_cast<int>(axes.window.size()));

  Dims order_of_rows;
  std::map<int64_t, int64_t> offset_axes;  // Of `shape`, by the operand's.
  for (size_t i = 0; i < window_axes.size(); ++i) {
    const int64_t axis = window_axes[i];
    const bool is_of_rows = !starts.contains(axis) && spans(axis);
    (is_of_rows ? order_of_rows : at.order).push_back(axes.window[i]);
    if (is_of_rows) {
      at.row_axes.push_back(axis);
    } else {
      offset_axes[axis] = std::ssize(at.shape);
      at.shape.push_back(window.at(axis));
    }
  }
  at.order = Joined(at.order, order_of_rows);
  at.axes = OtherAxes(at.row_axes, rank);

  const auto full_rank = static_cast<int>(at.shape.size());
  for (const int64_t axis : at.axes) {
    Value index = Size(0).In(builder);
    if (starts.contains(axis))
      index = Aligned(starts.at(axis), OtherAxes({}, batch_rank), full_rank);
    if (clamps && Has(axes.indexed, axis)) {
      const Size room = SizeOf(operand, axis) - window.at(axis);
      index = Op("Maximum", {Op("Minimum", {index, room.In(builder)}), 0});
    }
    if (offset_axes.contains(axis)) {
      index = index + Iota(builder, window[axis], offset_axes[axis], full_rank);
    }
    at.indices.push_back(index);
  }
  return at;
}

Value RowNumbers(Value operand, const Addresses& at) {
  Builder& builder = operand.builder();
  Value rows = at.indices.empty() ? Size(0).In(builder) : at.indices[0];
  for (size_t i = 1; i < at.axes.size(); ++i) {
    rows = rows * SizeOf(operand, at.axes[i]).In(builder) + at.indices[i];
  }
  return BroadcastTo(rows, at.shape);
}

Value AsRows(Value operand, const Addresses& at) {
  const Value ordered = Transpose(operand, Joined(at.axes, at.row_axes));
  if (at.axes.size() == 1) return ordered;
  const Sizes sizes = SizesOf(operand);
  return Reshape(ordered, Joined({Product(Picked(sizes, at.axes))}, Picked(sizes, at.row_axes)));
}

// Null where no op does it.
const char* ScatterOp(Computation::Kind kind) {
  using enum Computation::Kind;
  static const auto* const ops =
      new std::map<Computation::Kind, const char*>{{kSecond, "TensorScatterUpdate"},
                                                   {kAdd, "TensorScatterAdd"},
                                                   {kMaximum, "TensorScatterMax"},
                                                   {kMinimum, "TensorScatterMin"}};
  const auto found = ops->find(kind);
  return found == ops->end() ? nullptr : found->second;
}

// The variables are the rows' numbers, the updates, and the results so far.
Values ScatterOneRow(const Computation& body, const Size& i, Values all) {
  const size_t width = all.size() / 2;
  const Value row = SliceAlong(all[0], 0, i, 1);
  Values arguments;
  for (size_t k = 0; k < width; ++k)
    arguments.push_back(Op("GatherV2", {all[1 + width + k], row, 0}));
  for (size_t k = 0; k < width; ++k) arguments.push_back(SliceAlong(all[1 + k], 0, i, 1));
  const Values combined = body.Apply(arguments, SizesOf(arguments[0]));
  for (size_t k = 0; k < width; ++k) {
    Value& result = all[1 + width + k];
    result = Op("TensorScatterUpdate", {result, Reshape(row, {1, 1}), combined.at(k)});
  }
  return all;
}

}  // namespace

Value Gather(Value operand, Value indices, const IndexingAxes& axes, const Sizes& window) {
  Require(std::ssize(window) == RankOf(operand), "a window of rank ", window.size(),
          " is gathered from rank ", operand.rank());
  for (int axis = 0; axis < operand.rank(); ++axis) {
    const int64_t size = window[axis].known().value_or(0);
    const int64_t most = operand.shape().dim_size(axis);
    Require(size >= 0 && (most < 0 || size <= most), "a window of size ", size,
            " is gathered along axis ", axis, " of shape ", operand.shape());
    Require(size <= 1 || !Has(axes.collapsed, axis), "the collapsed axis ", axis, " has size ",
            size);
  }
  const Addresses at = Locate(operand, indices, axes, window, true, [](int64_t) { return true; });
  for (const int64_t axis : at.row_axes) operand = SliceAlong(operand, axis, 0, window[axis]);
  const Value rows = RowNumbers(operand, at);
  if (at.axes.size() != 1) {
    return Untransposed(Op("GatherV2", {AsRows(operand, at), rows, 0}), at.order);
  }
  // Along one axis, the operand can stay as it is.
  Dims order = at.order;
  const auto first_of_rows = order.begin() + std::ssize(at.shape);
  std::rotate(order.begin(), first_of_rows, first_of_rows + at.axes[0]);
  return Untransposed(Op("GatherV2", {operand, rows, static_cast<int>(at.axes[0])}), order);
}

Values ScatterRows(const Values& inputs, Value rows, Value is_kept, const Values& updates,
                   const Computation& body) {
  const Value kept = Op("Reshape", {Op("Where", {is_kept}), build::Ints{-1}});
  rows = Op("GatherV2", {rows, kept, 0});
  Values variables = {rows};
  for (const Value x : Promoted(updates, body)) variables.push_back(Op("GatherV2", {x, kept, 0}));
  variables = Joined(variables, Promoted(inputs, body));
  if (const char* op = ScatterOp(body.kind())) {
    return {Op(op, {variables[2], Op("ExpandDims", {rows, 1}), variables[1]})};
  }
  variables = body.Repeat(SizeOf(rows, 0), variables, ScatterOneRow);
  return {variables.end() - std::ssize(inputs), variables.end()};
}

Values Scatter(const Values& inputs, Value indices, const Values& updates, const IndexingAxes& axes,
               const Computation& body) {
  const Value first = inputs.at(0);
  Builder& builder = first.builder();
  const Sizes sizes = SizesOf(first);
  Sizes window(sizes.size(), 1);
  size_t next = 0;
  for (const int64_t axis :
       OtherAxes(Joined(axes.collapsed, axes.operand_batching), first.rank())) {
    Require(next < axes.window.size(), "the updates have too few axes of a window");
    window[axis] = SizeOf(updates.at(0), axes.window[next++]);
  }
  const Addresses at = Locate(first, indices, axes, window, false, [&](int64_t axis) {
    return sizes[axis].known() && window[axis].Is(*sizes[axis].known());
  });

  Value is_within = builder.Constant(Tensor::Scalar(true));
  for (size_t i = 0; i < at.axes.size(); ++i) {
    const Value limit = sizes[at.axes[i]].In(builder);
    is_within = And(is_within, Op("Less", {AsUnsigned(at.indices[i]), AsUnsigned(limit)}));
  }
  const Size count = Product(at.shape);
  Values input_rows;
  Values update_rows;
  for (const Value x : inputs) input_rows.push_back(AsRows(x, at));
  for (const Value x : updates) {
    const Value ordered = Transpose(x, at.order);
    for (int axis = 0; axis < std::ssize(at.shape); ++axis) {
      const int64_t size = ordered.shape().dim_size(axis);
      Require(size < 0 || at.shape[axis].known().value_or(size) == size, "updates of shape ",
              x.shape(), " do not fit indices of shape ", indices.shape());
    }
    update_rows.push_back(Reshape(ordered, Joined({count}, Picked(sizes, at.row_axes))));
  }
  Values results =
      ScatterRows(input_rows, Reshape(RowNumbers(first, at), {count}),
                  Reshape(BroadcastTo(is_within, at.shape), {count}), update_rows, body);
  const Dims order = Joined(at.axes, at.row_axes);
  for (Value& x : results) x = Untransposed(Reshape(x, Picked(sizes, order)), order);
  return results;
}

}  // namespace graphrun::hlo
