// Turns a Graph into a GraphDef that TensorFlow loads.
#ifndef GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_
#define GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_

#include <string>

#include "runtime/graph/graph.h"

namespace graphrun {

// The binary form, with the graph's producer version. The library has the functions that the nodes
// reach, once for each set of attrs. A function that has an unknown op cannot be written, since the
// names of its outputs are not known.
StatusOr<std::string> ExportGraph(const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_
