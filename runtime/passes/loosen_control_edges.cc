#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// By node id: whether the node, or one after it, may have an effect or choose a branch.
std::vector<bool> FindNodesBeforeEffects(Rewriter* rewriter) {
  const std::vector<const Node*>& nodes = rewriter->graph().nodes();
  std::vector<bool> found(nodes.size());
  for (auto next = nodes.rbegin(); next != nodes.rend(); ++next) {
    const Node& node = **next;
    if (&node == rewriter->call().results) continue;
    found[node.id()] = !rewriter->IsPure(node) ||
                       absl::c_any_of(rewriter->UsesOf(node),
                                      [&](Use use) -> bool { return found[use.node->id()]; });
  }
  return found;
}

// By node id: whether any of its outputs is read.
std::vector<bool> FindReadNodes(const Graph& graph) {
  std::vector<bool> found(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    for (const Output input : node->inputs()) found[input.node->id()] = true;
  }
  return found;
}

}  // namespace

Status LoosenControlEdges(Rewriter* rewriter) {
  const std::vector<bool> precedes_effect = FindNodesBeforeEffects(rewriter);
  const std::vector<bool> is_read = FindReadNodes(rewriter->graph());
  // Nothing reads these, but they may be there to fail.
  std::vector<const Node*> targets;
  const Node* const results = rewriter->call().results;
  return rewriter->Sweep([&](const Node& node) {
    if (precedes_effect[node.id()]) return OkStatus();
    std::vector<const Node*> awaited;
    for (const Node* source : node.control_inputs()) {
      if (!rewriter->IsFree(*source)) {
        awaited.push_back(source);
      } else if (!is_read[source->id()] && !source->inputs().empty()) {
        targets.push_back(source);
      }
    }
    if (&node == results) awaited.insert(awaited.end(), targets.begin(), targets.end());
    rewriter->SetControlInputs(node, std::move(awaited));
    return OkStatus();
  });
}

}  // namespace graphrun
