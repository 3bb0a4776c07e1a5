#include "runtime/graph/function_of.h"

#include "runtime/graph/call_graph.h"

namespace graphrun::build {
namespace {

Values AllOutputs(std::string_view op, const Values& inputs, AttrMap attrs) {
  const Value first = Op(op, {inputs.begin(), inputs.end()}, std::move(attrs));
  Values outputs;
  for (int i = 0; i < first.output().node->num_outputs(); ++i) outputs.push_back(first.sibling(i));
  return outputs;
}

}  // namespace

NameAttrList FunctionOf(std::string name, const Values& like, Formula compute) {
  const auto body = std::make_shared<CallGraph>(CallGraph{like[0].builder().graph().EmptyLike()});
  std::vector<Output> results;
  {
    Builder builder(&body->graph);
    Values arguments;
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

Values Call(const NameAttrList& function, const Values& arguments) {
  return AllOutputs("PartitionedCall", arguments,
                    {{"f", function}, {"Tout", function.body->result_types()}});
}

Values Choose(Value condition, const Values& arguments, const NameAttrList& if_true,
              const NameAttrList& if_false) {
  Values inputs = arguments;
  inputs.insert(inputs.begin(), condition);
  return AllOutputs("StatelessIf", inputs,
                    {{"then_branch", if_true},
                     {"else_branch", if_false},
                     {"Tout", if_true.body->result_types()}});
}

Values Loop(const std::string& name, const Values& first, Formula goes_on, Formula step) {
  return AllOutputs("StatelessWhile", first,
                    {{"cond", FunctionOf(name + "_cond", first, goes_on)},
                     {"body", FunctionOf(name + "_body", first, step)}});
}

}  // namespace graphrun::build
