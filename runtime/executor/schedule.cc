#include "runtime/executor/schedule.h"

#include <functional>
#include <queue>
#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/graph/use_lists.h"

namespace graphrun {

bool MayWriteVariable(const Node& node) {
  if (node.trait<trait::ReadsVariable>() != nullptr) return false;
  const DataTypeVector& types = node.info()->input_types;
  const bool has_ref = absl::c_any_of(types, IsRefType);
  const bool has_handle = absl::c_linear_search(types, DT_RESOURCE);
  if (node.runs_functions()) return has_ref || has_handle;
  // The ops that update a resource variable have no outputs.
  return (has_ref && !node.forwards_refs()) || (has_handle && node.num_outputs() == 0);
}

std::vector<const Node*> Schedule(const Graph& graph) {
  const UseLists uses(graph);
  std::vector<int> waiting_for(graph.num_nodes());
  using Rank = std::pair<bool, int>;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ready;
  for (const Node* node : graph.nodes()) {
    waiting_for[node->id()] = node->num_sources();
    if (waiting_for[node->id()] == 0) ready.emplace(MayWriteVariable(*node), node->id());
  }

  std::vector<const Node*> order;
  while (!ready.empty()) {
    const int id = ready.top().second;
    ready.pop();
    order.push_back(graph.nodes()[id]);
    for (const Use use : uses.Of(*order.back())) {
      if (--waiting_for[use.node->id()] > 0) continue;
      ready.emplace(MayWriteVariable(*use.node), use.node->id());
    }
  }
  return order;
}

}  // namespace graphrun
