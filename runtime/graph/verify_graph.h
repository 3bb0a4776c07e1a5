// Checks what every graph must keep to, whoever has changed it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_VERIFY_GRAPH_H_
#define GRAPHRUN_RUNTIME_GRAPH_VERIFY_GRAPH_H_

#include "runtime/graph/graph.h"

namespace graphrun {

// INTERNAL unless each node comes after its sources, and has inputs of the number and the dtypes
// that its op takes.
Status VerifyGraph(const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_VERIFY_GRAPH_H_
