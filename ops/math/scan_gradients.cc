// The gradients of cumulative sums and products.
#include <cmath>

#include "ops/gradient_terms.h"
#include "ops/math/recurrence.h"

namespace graphrun::build {
namespace {

Value SumBackwards(const ForwardOp& op, Value terms, std::string_view scan = "Cumsum") {
  return Op(scan, {terms, op.input(1)},
            {{"exclusive", op.attr("exclusive")}, {"reverse", !op.attr("reverse").b()}});
}

REGISTER_GRADIENT("Cumsum",
                  [](const ForwardOp& op) -> Gradients { return {SumBackwards(op, op.grad())}; });

// The product of the elements before, times g[i] + x[i + 1] (g[i + 1] + x[i + 2] (...)). Nothing is
// divided, so it holds at zeros, and so do its own gradients.
REGISTER_GRADIENT("Cumprod", [](const ForwardOp& op) -> Gradients {
  const Value shape = Shape(op.input());
  const Value axis = Op("FloorMod", {Cast(op.input(1), DT_INT32), Rank(op.input())});
  const auto size_of_axes = [&](const char* comparison) {
    const Value is_among = Op(comparison, {Axes(op.input()), axis});
    return Op("Prod", {Op("SelectV2", {is_among, shape, 1}), 0});
  };
  const Value lines =
      Op("Pack", {size_of_axes("Less"), size_of_axes("Equal"), size_of_axes("Greater")});
  const auto turned = [&op](Value value) {
    return op.attr("reverse").b() ? Op("ReverseV2", {value, Ints{1}}) : value;
  };
  const Value x = turned(Op("Reshape", {Conj(op.input()), lines}));
  const Value g = turned(Op("Reshape", {op.grad(), lines}));
  const Value one = Like(1, axis);
  const Value after = SolveBackwards(op.attr("exclusive").b() ? Ahead(g, one) : g, Ahead(x, one));
  return {ReshapeLike(turned(Op("Cumprod", {x, 1}, {{"exclusive", true}}) * after), op.input())};
});

// The sum of grad * exp(x - y) over all y that x is part of. It is taken in logarithms, so that it
// cannot overflow, and hence apart for the gradient's positive and negative elements.
REGISTER_GRADIENT("CumulativeLogsumexp", [](const ForwardOp& op) -> Gradients {
  const auto of_positive = [&op](Value gradient) {
    const Value counts = Op("Greater", {gradient, 0.});
    const Value log = Op("Log", {Op("SelectV2", {counts, gradient, Like(1, gradient)})});
    const Value terms = Op("SelectV2", {counts, log - op.output(), Like(-INFINITY, log)});
    return Op("Exp", {SumBackwards(op, terms, op.type()) + op.input()});
  };
  return {of_positive(op.grad()) - of_positive(-op.grad())};
});

}  // namespace
}  // namespace graphrun::build
