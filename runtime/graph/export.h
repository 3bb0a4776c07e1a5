// Turns a Graph into a GraphDef that TensorFlow loads.
#ifndef GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_
#define GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_

#include <string>

#include "runtime/graph/graph.h"

namespace graphrun {

struct ExportOptions {
  // Drops devices, the annotations that concern neither kernels nor gradients, and the functions
  // that no node reaches. The others are then written anew, once for each set of attrs, which
  // cannot be done for one that has an unknown op.
  bool is_bare = false;
};

// The binary form, with the graph's producer version.
StatusOr<std::string> ExportGraph(const Graph& graph, const ExportOptions& options = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_EXPORT_H_
