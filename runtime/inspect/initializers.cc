#include "runtime/inspect/initializers.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "runtime/graph/dependencies.h"

namespace graphrun {
namespace {

bool SetsState(const Use& use) { return use.input == 0 && HasTrait<trait::Initializes>(*use.node); }

// For each node, whether it depends on a feed or a checkpoint, as training steps and restores do.
std::vector<bool> NeedsOutsideData(const Graph& graph) {
  std::vector<bool> needs(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    bool need = IsPlaceholder(*node) || IsPipelineEnd(*node) || RestoresCheckpoint(*node);
    for (const Output input : node->inputs()) need |= needs[input.node->id()];
    for (const Node* control : node->control_inputs()) need |= needs[control->id()];
    needs[node->id()] = need;
  }
  return needs;
}

}  // namespace

std::vector<const Node*> FindInitializers(const GraphView& view,
                                          const std::vector<const Node*>& nodes) {
  const std::vector<bool> needs_data = NeedsOutsideData(view.graph());
  const auto group_of = [&](const Node* member) -> const Node* {
    for (const Node* waiter : view.Waiters(*member)) {
      if (waiter->op() == "NoOp" && !needs_data[waiter->id()]) return waiter;
    }
    return nullptr;
  };

  std::vector<const Node*> initializers;
  absl::flat_hash_set<const Node*> seen;
  for (const Node* state : nodes) {
    if (!IsVariable(*state) && !HasTrait<trait::DeclaresTable>(*state)) continue;
    const Node* setter = nullptr;
    for (const Use& use : view.Uses(*state)) {
      if (!SetsState(use) || needs_data[use.node->id()]) continue;
      // TensorFlow puts a variable's own initialiser in the variable's scope.
      if (setter == nullptr || use.node->name() == state->name() + "/Assign") setter = use.node;
    }
    while (setter != nullptr && seen.insert(setter).second) {
      const Node* group = group_of(setter);
      if (group == nullptr) initializers.push_back(setter);
      setter = group;
    }
  }
  std::ranges::sort(initializers, {}, &Node::id);
  return initializers;
}

}  // namespace graphrun
