// Chooses the device and the kernel of each node.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_

#include <vector>

#include "runtime/graph/call_graph.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {

// By node id. Feeds and the results node have no kernel, and are in host memory.
using Placement = std::vector<const KernelDef*>;

// Everything goes to the CPU, whatever device it asks for.
StatusOr<Placement> PlaceNodes(const CallGraph& call);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_
