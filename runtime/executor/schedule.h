// The order in which the nodes of a call run.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_SCHEDULE_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_SCHEDULE_H_

#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

bool MayWriteVariable(const Node& node);

// The graph's own order, except that a node which may write to a variable waits until no other node
// is ready. So where the graph leaves it open, readers see the old value, as they do in TensorFlow.
// A lock waits longer still, so that one critical section ends before the next begins. The graph
// has no loops.
std::vector<const Node*> Schedule(const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_SCHEDULE_H_
