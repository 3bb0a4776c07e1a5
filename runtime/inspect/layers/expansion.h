// One list of all nodes that a call reaches, with a copy of a function's nodes for each place that
// calls it, and the shapes that they have there.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_EXPANSION_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_EXPANSION_H_

#include "runtime/graph/call_graph.h"
#include "runtime/inspect/layers/data_flow.h"

namespace graphrun {

// Calls and nodes that forward their inputs are not in it: edges lead past them. A loop or a
// conditional follows its functions, and reads their results. A function that is too large or
// too deep stays closed, with unknown FLOPs.
struct Expansion {
  DataFlow flow;  // A constant or a variable has its own weight.

  // By op: whether it depends on the elements of a feed, or changes from iteration to iteration.
  std::vector<bool> carries_data;
  std::vector<FlowTensor> results;  // The fetches, and then the first output of each target.
};

Expansion Expand(const CallGraph& call, bool uses_hints);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_EXPANSION_H_
