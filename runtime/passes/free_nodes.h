// The nodes and tensors that rewrites may take liberties with.
#ifndef GRAPHRUN_RUNTIME_PASSES_FREE_NODES_H_
#define GRAPHRUN_RUNTIME_PASSES_FREE_NODES_H_

#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// By node id: whether the node always runs, and neither it nor anything before it has an effect or
// a control input. Such a node can be replaced by its value, or dropped if that is not used.
std::vector<bool> FindFreeNodes(const Graph& graph);

// The value of a tensor that is a constant in every run; null for any other.
const Constant* UnconditionalConstant(Output tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_FREE_NODES_H_
