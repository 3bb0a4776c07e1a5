#include "runtime/passes/free_nodes.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

std::vector<bool> FindFreeNodes(const Graph& graph) {
  std::vector<bool> free(graph.num_nodes());
  const auto is_free = [&free](Output input) { return free[input.node->id()]; };
  for (const Node* node : graph.nodes()) {
    free[node->id()] = IsLiveFeed(*node) || (node->is_pure() && node->control_inputs().empty() &&
                                             absl::c_all_of(node->inputs(), is_free));
  }
  return free;
}

const Constant* UnconditionalConstant(Output tensor) {
  return tensor.node->control_inputs().empty() ? tensor.node->constant() : nullptr;
}

}  // namespace graphrun
