// The faults that TensorFlow refuses but that real files have, and that do not stop them running.
#ifndef GRAPHRUN_RUNTIME_GRAPH_FORGIVEN_FAULTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_FORGIVEN_FAULTS_H_

#include "runtime/graph/graph.h"
#include "runtime/graph/import.h"

namespace graphrun {

// Looks for unknown attrs, deprecated ops, absent devices, dangling colocation constraints, ref
// inputs fed by plain tensors and stale shape hints. Warns once for each kind found or, under
// `options.strict`, fails. `library` is that of the graph's file.
Status CheckForgivenFaults(const Graph& graph, const FunctionLibrary& library,
                           const ImportOptions& options);

// Whether the one CPU device of this process fits a request such as "/job:ps/device:CPU:*".
bool IsLocalCpu(const std::string& device);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_FORGIVEN_FAULTS_H_
