#include "ops/math/recurrence.h"

#include "ops/gradient_terms.h"
#include "runtime/graph/call_graph.h"

namespace graphrun::build {
namespace {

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

}  // namespace

Value Ahead(Value x, Value distance) {
  const Value zero = Like(0, distance);
  const Value skipped = Op("Pack", {zero, Op("Minimum", {distance, SizeAlong(x, 1)}), zero});
  return Op("Pad", {Op("Slice", {x, skipped, Ints{-1, -1, -1}}),
                    Op("Pack", {Ints{0, 0, 0}, skipped}, {{"axis", 1}})});
}

// Each round substitutes the equation into itself, which doubles the distance that it spans.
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

}  // namespace graphrun::build
