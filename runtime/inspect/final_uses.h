// Follows a tensor to the ops that do something with it.
#ifndef GRAPHRUN_RUNTIME_INSPECT_FINAL_USES_H_
#define GRAPHRUN_RUNTIME_INSPECT_FINAL_USES_H_

#include <vector>

#include "runtime/inspect/graph_view.h"

namespace graphrun {

// What `uses` come to, nearest first, looking through the nodes that only pass a value on.
std::vector<Use> FinalUses(const GraphView& view, std::vector<Use> uses);

// The same, followed by what they come to within the functions that they enter. Those nodes are
// not of the view's graph.
std::vector<Use> FinalUsesWithinFunctions(const GraphView& view, Output tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_FINAL_USES_H_
