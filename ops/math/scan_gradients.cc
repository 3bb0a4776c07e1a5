// The gradients of cumulative sums and products.
#include <cmath>

#include "ops/gradient_terms.h"
#include "runtime/graph/call_graph.h"

namespace graphrun::build {
namespace {

Value SumBackwards(const ForwardOp& op, Value terms, std::string_view scan = "Cumsum") {
  return Op(scan, {terms, op.input(1)},
            {{"exclusive", op.attr("exclusive")}, {"reverse", !op.attr("reverse").b()}});
}

REGISTER_GRADIENT("Cumsum",
                  [](const ForwardOp& op) -> Gradients { return {SumBackwards(op, op.grad())}; });

// A function of arguments with the dtypes of `like`, for a node of their graph.
NameAttrList FunctionOf(std::string name, const std::vector<Value>& like,
                        absl::FunctionRef<std::vector<Value>(const std::vector<Value>&)> compute) {
  const auto body = std::make_shared<CallGraph>(CallGraph{like[0].builder().graph().EmptyLike()});
  std::vector<Output> results;
  {
    Builder builder(&body->graph);
    std::vector<Value> arguments;
    for (const Value value : like) {
      const Node* feed = body->AddFeed(StrCat("input_", arguments.size()), value.dtype());
      builder.Infer(*feed);
      arguments.emplace_back(&builder, feed->output(0));
    }
    for (const Value result : compute(arguments)) results.push_back(result.output());
  }
  body->SetResults(std::move(results), {});
  return {std::move(name), {}, body};
}

// x[:, i + distance, :] at i, and zeros beyond the end.
Value Ahead(Value x, Value distance) {
  const Value zero = Like(0, distance);
  const Value skipped = Op("Pack", {zero, Op("Minimum", {distance, SizeAlong(x, 1)}), zero});
  return Op("Pad", {Op("Slice", {x, skipped, Ints{-1, -1, -1}}),
                    Op("Pack", {Ints{0, 0, 0}, skipped}, {{"axis", 1}})});
}

// Solves s[i] = terms[i] + factors[i] s[i + 1] along axis 1 of three. Each round substitutes the
// equation into itself, which doubles the distance that it spans.
Value SolveBackwards(Value terms, Value factors) {
  enum Variable { kDistance, kTerms, kFactors };
  const std::vector<Value> first = {terms.builder().Scalar(1, DT_INT32), terms, factors};
  const NameAttrList goes_on = FunctionOf("recurrence_cond", first, [](const auto& now) {
    return std::vector{Op("Less", {now[kDistance], SizeAlong(now[kTerms], 1)})};
  });
  const NameAttrList round = FunctionOf("recurrence_body", first, [](const auto& now) {
    return std::vector{now[kDistance] * 2,
                       now[kTerms] + now[kFactors] * Ahead(now[kTerms], now[kDistance]),
                       now[kFactors] * Ahead(now[kFactors], now[kDistance])};
  });
  return Op("StatelessWhile", {first.begin(), first.end()}, {{"cond", goes_on}, {"body", round}})
      .sibling(kTerms);
}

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
