#include "runtime/executor/placement.h"

namespace graphrun {

StatusOr<Placement> PlaceNodes(const CallGraph& call) {
  Placement placement(call.graph.num_nodes());
  for (const Node* node : call.graph.nodes()) {
    if (node == call.results || FeedIndex(*node) >= 0) continue;
    const StatusOr<const KernelDef*> kernel = FindKernel(*node->info(), DEVICE_CPU);
    TF_RETURN_IF_ERROR(errors::WithContext(kernel.status(), *node));
    placement[node->id()] = *kernel;
  }
  return placement;
}

}  // namespace graphrun
