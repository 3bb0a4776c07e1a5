// What moves out of a loop may fail, or take long, where the loop would not have run at all. So it
// goes into an If on the loop's first condition.
#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/graph/node_copier.h"
#include "runtime/graph/step_names.h"
#include "runtime/passes/loop_hoisting.h"

namespace graphrun {
namespace {

struct InvariantPart {
  std::vector<const Node*> nodes;  // With the feeds and constants among them, in order.
  std::vector<Output> results;     // The computed tensors that the rest of the body reads.
  std::vector<PartialTensorShape> shapes;
};

InvariantPart FindInvariantPart(CalleeEditor* loop) {
  Rewriter body(&loop->loop_body());
  InvariantPart part;
  std::vector<bool> is_invariant(body.graph().num_nodes());
  absl::flat_hash_set<Output> seen;
  for (const Node* node : body.graph().nodes()) {
    const auto is_same_each_time = [&](Output input) -> bool {
      return is_invariant[input.node->id()];
    };
    const int argument = FeedIndex(*node);
    is_invariant[node->id()] =
        argument >= 0 ? loop->IsInvariant(argument)
                      : body.IsFree(*node) && absl::c_all_of(node->inputs(), is_same_each_time);
    if (is_invariant[node->id()]) {
      part.nodes.push_back(node);
      continue;
    }
    for (const Output input : node->inputs()) {
      if (!is_same_each_time(input) || input.node->inputs().empty() || !seen.insert(input).second) {
        continue;
      }
      part.results.push_back(input);
      part.shapes.push_back(body.ShapeOf(input));
    }
  }
  return part;
}

NameAttrList FunctionOf(std::string name, CallGraph body) {
  return {std::move(name), {}, std::make_shared<CallGraph>(std::move(body))};
}

// It takes the arguments that `body` takes.
CallGraph ComputeOnly(const CallGraph& body, const InvariantPart& part) {
  CallGraph computing{body.graph.EmptyLike(), body.feed_types};
  NodeCopier copier(&computing.graph);
  copier.Copy(part.nodes);
  computing.SetResults(copier.CopiesOf(part.results), {});
  return computing;
}

// The same with results that nothing will read.
StatusOr<CallGraph> ComputeNothing(const CallGraph& body, const InvariantPart& part) {
  CallGraph idle{body.graph.EmptyLike(), body.feed_types};
  std::vector<Output> results;
  for (const Output result : part.results) {
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(StrCat("unused_", results.size()), "FakeParam",
                              {{"dtype", result.dtype()}, {"shape", PartialTensorShape({0})}}, {}));
    results.push_back(idle.graph.AddNode(std::move(info), {})->output(0));
  }
  idle.SetResults(std::move(results), {});
  return idle;
}

StatusOr<const Node*> AddGuardedPart(Rewriter* outer, CalleeEditor* loop,
                                     const InvariantPart& part) {
  const Node& caller = loop->caller();
  TF_ASSIGN_OR_RETURN(const Node* starts,
                      outer->Add(NameInRole(ScopeOfFunction(*caller.info(), 0), "starts"),
                                 "PartitionedCall", loop->arguments(),
                                 {{"f", FunctionOf("cond", CopyCall(loop->loop_condition()))},
                                  {"Tout", loop->loop_condition().result_types()}},
                                 caller.control_inputs()));
  CallGraph computing = ComputeOnly(loop->loop_body(), part);
  TF_ASSIGN_OR_RETURN(CallGraph idle, ComputeNothing(loop->loop_body(), part));
  const DataTypeVector types = computing.result_types();
  std::vector<Output> inputs = loop->arguments();
  inputs.insert(inputs.begin(), starts->output(0));
  return outer->Add(NameInRole(ScopeOfFunction(*caller.info(), 1), "invariants"), "StatelessIf",
                    std::move(inputs),
                    {{"then_branch", FunctionOf("invariants", std::move(computing))},
                     {"else_branch", FunctionOf("nothing", std::move(idle))},
                     {"Tout", types}});
}

}  // namespace

Status HoistInvariants(Rewriter* outer, CalleeEditor* loop) {
  // The first condition is asked twice, and must give the same answer.
  const auto is_ref = [](Output argument) { return IsRefType(argument.dtype()); };
  if (absl::c_any_of(loop->arguments(), is_ref) ||
      BodySurvey()
          .Of(std::make_shared<CallGraph>(CopyCall(loop->loop_condition())))
          .may_have_effects) {
    return OkStatus();
  }
  const InvariantPart part = FindInvariantPart(loop);
  if (part.results.empty()) return OkStatus();
  TF_ASSIGN_OR_RETURN(const Node* guarded, AddGuardedPart(outer, loop, part));

  absl::flat_hash_map<Output, Output> feeds;
  for (int i = 0; i < guarded->num_outputs(); ++i) {
    feeds[part.results[i]] = loop->AddInvariant(guarded->output(i), part.shapes[i]);
  }
  CallGraph& body = loop->loop_body();
  for (const Node* node : body.graph.nodes()) {
    for (int i = 0; i < node->num_inputs(); ++i) {
      const auto found = feeds.find(node->input(i));
      if (found != feeds.end()) body.graph.SetInput(node, i, found->second);
    }
  }
  body.Prune();
  return OkStatus();
}

}  // namespace graphrun
