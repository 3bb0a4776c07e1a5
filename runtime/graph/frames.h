// The frames of v1 loops, which Enter nodes open and Exit nodes close.
#ifndef GRAPHRUN_RUNTIME_GRAPH_FRAMES_H_
#define GRAPHRUN_RUNTIME_GRAPH_FRAMES_H_

#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// By node id: the number of loops around the node's outputs. So an Enter is inside its loop, and an
// Exit is outside. Fails where a node's inputs come from different frames.
StatusOr<std::vector<int>> LoopDepths(const Graph& graph);

// The nodes of one loop, with those of the loops inside it, in the graph's order.
using LoopNodes = std::vector<const Node*>;

std::vector<LoopNodes> FindOutermostLoops(const Graph& graph, const std::vector<int>& depths);

// For a pruned graph in which loops have become single nodes.
Status CheckNoLoopWaitsForItself(const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_FRAMES_H_
