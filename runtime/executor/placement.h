// Chooses the device and the kernel of each node, and the memory of each of its arguments.
// docs/gpu.md has the rules.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_

#include <string>
#include <vector>

#include "runtime/graph/call_graph.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {

struct PlacementOptions {
  bool has_gpu = false;

  // False makes it an error that a node cannot have the GPU that it asks for.
  bool is_soft = true;
};

// Who runs a plan. That settles where its feeds and results are, and the device of a node that asks
// for none.
enum class Caller {
  kUser,       // Host memory; the GPU.
  kCpuKernel,  // Host memory; the CPU.
  kGpuKernel,  // Floats in GPU memory and the rest on the host; the GPU.
};

struct NodePlacement {
  const KernelDef* kernel = nullptr;  // Feeds and the results node have none.
  ArgMemoryTypes memory;

  // Its outputs may be a ref variable's own elements, which an assignment changes.
  bool may_alias_variable = false;

  std::string why_on_cpu;  // Empty unless it stayed there although there is a GPU.
};

using Placement = std::vector<NodePlacement>;  // By node id.

// Turns each fused node that has no GPU kernel, or a member with a `_class`, back into the nodes
// that it stands for, unless those would stay on the CPU too.
Status ExpandFusionsForGpu(CallGraph* call, const PlacementOptions& options, Caller caller);

// The graph has no loops. Fails for a node that has no kernel.
StatusOr<Placement> PlaceNodes(const CallGraph& call, const PlacementOptions& options = {},
                               Caller caller = Caller::kUser);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLACEMENT_H_
