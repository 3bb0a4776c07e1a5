// All of this is along the last axis, and finds the order in which to take the elements.
#include "ops/xla/sort.h"

#include <algorithm>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"

namespace graphrun::hlo {
namespace {

Value Taken(Value x, Value order) {
  const int axis = RankOf(x) - 1;
  return Op("GatherV2", {x, order, axis}, {{"batch_dims", axis}});
}

// TopKV2 keeps equal elements in order.
Value LargestFirst(Value keys, const Size& count) {
  return Op("TopKV2", {keys, count.In(keys.builder())}).sibling(1);
}

Value OrderOfKeys(Value keys, bool is_descending) {
  if (!is_descending) keys = DataTypeIsFloating(keys.dtype()) ? -keys : Not(keys);
  return LargestFirst(keys, SizeOf(keys, keys.rank() - 1));
}

struct SortKey {
  Output tensor;  // Of the body, computed from one of the two elements.
  bool is_descending = false;
};

// The formula of a tensor that depends only on the first element (0) or the second (1).
std::string FormulaOfOne(Output tensor, int side, size_t num_arguments) {
  bool is_of_one = true;
  const std::string formula = Computation::Formula(tensor, [&](int index) {
    if (static_cast<size_t>(index) >= num_arguments) return StrCat("captured", index);
    is_of_one &= index % 2 == side;
    return StrCat(index / 2);
  });
  return is_of_one ? formula : "";
}

// The formula of the key, if both operands of the node are that of one element each.
std::string KeyComparedBy(const Node& node, size_t num_arguments) {
  if (node.num_inputs() != 2) return "";
  const std::string formula = FormulaOfOne(node.input(0), 0, num_arguments);
  return formula == FormulaOfOne(node.input(1), 1, num_arguments) ? formula : "";
}

// Recognises key(a) < key(b), and that or, where the keys are equal, the same for a further key.
// None for any other body.
std::vector<SortKey> KeysOf(const Computation& is_before, size_t num_arguments) {
  std::vector<SortKey> keys;
  for (Output rest = is_before.result(0); is_before.broadcasts();) {
    const Node& node = *Computation::Source(rest).node;
    const bool has_more = node.op() == "LogicalOr";
    const Node& comparison = has_more ? *Computation::Source(node.input(0)).node : node;
    const std::string key = KeyComparedBy(comparison, num_arguments);
    if ((comparison.op() != "Less" && comparison.op() != "Greater") || key.empty()) break;
    keys.push_back({comparison.input(0), comparison.op() == "Greater"});
    if (!has_more) return keys;
    const Node& tie = *Computation::Source(node.input(1)).node;
    if (tie.op() != "LogicalAnd") break;
    const Node& equality = *Computation::Source(tie.input(0)).node;
    if (equality.op() != "Equal" || KeyComparedBy(equality, num_arguments) != key) break;
    rest = tie.input(1);
  }
  return {};
}

Values Interleaved(const Values& first, const Values& second) {
  Values both;
  for (size_t i = 0; i < first.size(); ++i) both.insert(both.end(), {first[i], second[i]});
  return both;
}

// A stable sort by each key, the least significant first.
Value OrderByKeys(const Values& inputs, const std::vector<SortKey>& keys,
                  const Computation& is_before) {
  Value order;
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    const Value values = BroadcastTo(
        is_before.Evaluate({key->tensor}, Interleaved(inputs, inputs))[0], SizesOf(inputs[0]));
    order = order ? Taken(order, OrderOfKeys(Taken(values, order), key->is_descending))
                  : OrderOfKeys(values, key->is_descending);
  }
  return order;
}

// One layer of a bitonic network. Place i meets place i ^ mask, if there is one, and the lower of
// them gets the earlier element.
Value AfterExchanges(const Values& inputs, Value order, Value mask, const Computation& is_before) {
  const int axis = RankOf(order) - 1;
  const Size count = SizeOf(order, axis);
  const Value places = Iota(order.builder(), count);
  Value partners = Xor(places, mask);
  partners = Select(Op("Less", {partners, count.In(order.builder())}), partners, places);
  const Value other = Op("GatherV2", {order, partners, axis});
  const Value is_lower = Op("Less", {places, partners});
  const Value low = Select(is_lower, order, other);
  const Value high = Select(is_lower, other, order);
  Values lows;
  Values highs;
  for (const Value x : inputs) {
    lows.push_back(Taken(x, low));
    highs.push_back(Taken(x, high));
  }
  const Value is_right = is_before.Apply(Interleaved(lows, highs), SizesOf(order)).at(0);
  const Value is_wrong = is_before.Apply(Interleaved(highs, lows), SizesOf(order)).at(0);
  const Value is_tie = Op("Equal", {is_right, is_wrong});
  return Select(Select(is_tie, Op("Less", {high, low}), is_wrong), other, order);
}

// Merges runs of 1, 2, 4, ... elements. Each merge starts by meeting its mirror image.
Value OrderByNetwork(const Values& inputs, const Computation& is_before) {
  std::vector<int32> masks;
  for (int level = 0; level < 31; ++level) {
    masks.push_back(static_cast<int32>((int64_t{2} << level) - 1));
    for (int lower = level - 1; lower >= 0; --lower) masks.push_back(1 << lower);
  }
  Builder& builder = inputs[0].builder();
  const Sizes sizes = SizesOf(inputs[0]);
  const Size levels = 32 - Size(CountLeadingZeros(Larger(sizes.back() - 1, 0).In(builder)));
  const Values first = Joined({BroadcastTo(Iota(builder, sizes.back()), sizes)}, inputs);
  return is_before.Repeat(
      levels * (levels + 1) / 2, first, [&](const Computation& inner, const Size& i, Values all) {
        Builder& loop = all[0].builder();
        const Value table = loop.Constant(Tensor::FromValues<int32>({std::ssize(masks)}, masks));
        all[0] = AfterExchanges({all.begin() + 1, all.end()}, all[0],
                                Op("GatherV2", {table, i.In(loop), 0}), inner);
        return all;
      })[0];
}

Values SortedAlong(Values inputs, int64_t axis, absl::FunctionRef<Value(const Values&)> order_of) {
  const int rank = RankOf(inputs.at(0));
  if (axis < 0) axis += rank;
  const Dims axes = Joined(OtherAxes({axis}, rank), {axis});
  for (Value& x : inputs) x = Transpose(x, axes);
  const Value order = order_of(inputs);
  for (Value& x : inputs) x = Untransposed(Taken(x, order), axes);
  return inputs;
}

}  // namespace

Values Sort(const Values& inputs, int64_t axis, const Computation& is_before) {
  const std::vector<SortKey> keys = KeysOf(is_before, 2 * inputs.size());
  return SortedAlong(inputs, axis, [&](const Values& rows) {
    return keys.empty() ? OrderByNetwork(rows, is_before) : OrderByKeys(rows, keys, is_before);
  });
}

Values SortAscending(const Values& inputs, int64_t axis) {
  return SortedAlong(inputs, axis, [](const Values& rows) {
    return OrderOfKeys(InTotalOrder(rows[0]), /*is_descending=*/false);
  });
}

Values TopK(Value x, const Size& count) {
  const Value order = LargestFirst(InTotalOrder(x), count);
  return {Taken(x, order), order};
}

}  // namespace graphrun::hlo
