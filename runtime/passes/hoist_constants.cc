#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {

void HoistConstants(CallGraph* call) {
  Graph& graph = call->graph;
  const std::vector<Consumers> consumers = FindConsumers(graph);
  // Any other node is dead, or waits, whenever one of its inputs does.
  const auto is_plain = [call](const Node* reader) {
    return reader->control_flow() == ControlFlow::kNone && reader != call->results;
  };
  // By reader. Its edges are set once, at its own turn, since it may read a great many constants.
  std::vector<std::vector<const Node*>> inherited(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    if (const std::vector<const Node*>& added = inherited[node->id()]; !added.empty()) {
      std::vector<const Node*> awaited = node->control_inputs();
      awaited.insert(awaited.end(), added.begin(), added.end());
      graph.SetControlInputs(node, std::move(awaited));
    }
    const Consumers& users = consumers[node->id()];
    if (node->constant() == nullptr || node->control_inputs().size() != 1 || users.is_waited_for ||
        !absl::c_all_of(users.readers, is_plain)) {
      continue;
    }
    for (const Node* reader : users.readers) {
      inherited[reader->id()].push_back(node->control_inputs().front());
    }
    graph.SetControlInputs(node, {});
  }
}

}  // namespace graphrun
