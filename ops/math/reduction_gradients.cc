// The gradients of reductions.
#include <set>

#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The reduced axes, each once and none negative.
Value ReducedAxes(const ForwardOp& op) {
  const Value axes = Op("Reshape", {Cast(op.input(1), DT_INT32), Ints{-1}});
  return Op("Unique", {Op("FloorMod", {axes, Op("Maximum", {Rank(op.input()), 1})})});
}

// Gives something that has the output's shape the dimensions that `keep_dims` would have kept.
Value WithKeptDims(const ForwardOp& op, Value reduced) {
  if (op.attr("keep_dims").b()) return reduced;
  const int rank = op.input().rank();
  if (const std::optional<Dims> axes = op.input(1).integers(); axes && rank > 0) {
    std::set<int> sorted;
    for (const int64_t axis : *axes) sorted.insert(static_cast<int>((axis % rank + rank) % rank));
    if (std::ssize(sorted) == rank) return reduced;  // A scalar broadcasts as it is.
    for (const int axis : sorted) reduced = Op("ExpandDims", {reduced, axis});
    return reduced;
  }
  const Value axes = ReducedAxes(op);
  return Op("Reshape",
            {reduced,
             Op("DynamicStitch",
                {Axes(op.input()), axes, Shape(op.input()), Op("OnesLike", {axes})}, {{"N", 2}})});
}

Value Spread(const ForwardOp& op, Value reduced) {
  return Op("BroadcastTo", {WithKeptDims(op, reduced), Shape(op.input())});
}

REGISTER_GRADIENT("Sum", [](const ForwardOp& op) -> Gradients { return {Spread(op, op.grad())}; });

REGISTER_GRADIENT("Mean", [](const ForwardOp& op) -> Gradients {
  const auto size = [](Value x) { return Op("Prod", {Shape(x, DT_INT64), 0}); };
  const Value count = Op("FloorDiv", {size(op.input()), Op("Maximum", {size(op.output()), 1.})});
  return {Spread(op, op.grad() / Cast(count, op.grad().dtype()))};
});

// The norm is real, whatever its dtype.
REGISTER_GRADIENT("EuclideanNorm", [](const ForwardOp& op) -> Gradients {
  return {op.input() * WithKeptDims(op, 0.5 * (op.grad() + Conj(op.grad())) / op.output())};
});

// Elements that tie share the gradient.
Gradients ExtremeGradient(const ForwardOp& op) {
  const Value is_extreme =
      Cast(Op("Equal", {op.input(), WithKeptDims(op, op.output())}), op.grad().dtype());
  const Value ties = Op("Sum", {is_extreme, op.input(1)}, {{"keep_dims", true}});
  return {is_extreme / ties * WithKeptDims(op, op.grad())};
}

REGISTER_GRADIENT("Max", ExtremeGradient);
REGISTER_GRADIENT("Min", ExtremeGradient);

REGISTER_GRADIENT("NthElement", [](const ForwardOp& op) -> Gradients {
  const Value is_chosen =
      Cast(Op("Equal", {op.input(), Op("ExpandDims", {op.output(), -1})}), op.grad().dtype());
  return {is_chosen * Op("ExpandDims", {op.grad() / Op("Sum", {is_chosen, -1}), -1})};
});

// For each element of a matrix, the product of the others in its column: of those before it and
// those after, which needs no division.
Value ProductsOfOthers(Value x) {
  return Op("Cumprod", {x, 0}, {{"exclusive", true}}) *
         Op("Cumprod", {x, 0}, {{"exclusive", true}, {"reverse", true}});
}

REGISTER_GRADIENT("Prod", [](const ForwardOp& op) -> Gradients {
  const Value x = op.input();
  const Value reduced = ReducedAxes(op);
  const Value kept = Op("ListDiff", {Axes(x), reduced});
  const auto size = [&x](Value axes) {
    return Op("Prod", {Op("GatherV2", {Shape(x), axes, 0}), 0});
  };
  const Value order = Op("ConcatV2", {reduced, kept, 0});
  const Value moved = Op("Transpose", {x, order});
  const Value columns = Op("Reshape", {moved, Op("Pack", {size(reduced), size(kept)})});
  const Value others = Op("Transpose", {ReshapeLike(ProductsOfOthers(columns), moved),
                                        Op("InvertPermutation", {order})});
  return {ReshapeLike(WithKeptDims(op, op.grad()) * Conj(others), x)};
});

REGISTER_GRADIENT("L2Loss",
                  [](const ForwardOp& op) -> Gradients { return {op.grad() * op.input()}; });

Value SumOverClasses(Value x) { return Op("Sum", {x, -1}, {{"keep_dims", true}}); }

REGISTER_GRADIENT("Softmax", [](const ForwardOp& op) -> Gradients {
  return {(op.grad() - SumOverClasses(op.grad() * op.output())) * op.output()};
});

REGISTER_GRADIENT("LogSoftmax", [](const ForwardOp& op) -> Gradients {
  return {op.grad() - SumOverClasses(op.grad()) * Op("Exp", {op.output()})};
});

Gradients TopKGradient(const ForwardOp& op) {
  const Value x = op.input();
  const Value shape = Shape(x);
  const Value batch = Op("StridedSlice", {shape, Ints{0}, Ints{-1}, Ints{1}});
  const Value row_starts = Op("Range", {0, Op("Prod", {batch, 0}), 1}) * SizeAlong(x, -1);
  const Value origins =
      Op("ExpandDims", {Op("Reshape", {row_starts, batch}), -1}) + Cast(op.output(1), DT_INT32);
  return {ReshapeLike(Op("UnsortedSegmentSum", {op.grad(), origins, Op("Prod", {shape, 0})}), x)};
}

REGISTER_GRADIENT("TopK", TopKGradient);
REGISTER_GRADIENT("TopKV2", TopKGradient);

}  // namespace
}  // namespace graphrun::build
