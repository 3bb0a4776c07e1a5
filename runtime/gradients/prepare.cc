#include "runtime/gradients/prepare.h"

#include "absl/algorithm/container.h"
#include "runtime/gradients/activity.h"
#include "runtime/gradients/function_gradients.h"
#include "runtime/gradients/lift_loop.h"
#include "runtime/graph/frames.h"
#include "runtime/passes/inline_calls.h"

namespace graphrun {

void PrepareForGradients(CallGraph* call,
                         absl::FunctionRef<std::vector<Output>(const CallGraph&)> find_xs) {
  Graph& graph = call->graph;
  const auto find_activity = [&] {
    return Activity(graph, find_xs(*call), call->results->inputs());
  };

  OrThrow(InlineCalls(call, [&] {
    const Activity activity = find_activity();
    std::vector<bool> chosen;
    for (const Node* node : graph.nodes()) {
      chosen.push_back(node->runs_functions() && activity.HasActiveOutput(*node) &&
                       GradientFunctionOf(*node) == nullptr && !OwnGradientOf(*node));
    }
    return chosen;
  }));

  if (absl::c_none_of(graph.nodes(), std::mem_fn(&Node::is_loop_boundary))) return;
  const Activity activity = find_activity();
  const std::vector<int> depths = build::OrThrow(LoopDepths(graph));
  for (const std::vector<const Node*>& loop : FindOutermostLoops(graph, depths)) {
    if (absl::c_any_of(loop, [&](const Node* node) { return activity.HasActiveOutput(*node); })) {
      OrThrow(LiftLoop(&graph, loop, depths));
    }
  }
  call->Prune();
  OrThrow(CheckNoLoopWaitsForItself(graph));
}

}  // namespace graphrun
