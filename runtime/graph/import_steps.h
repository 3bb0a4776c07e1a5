// The steps of ImportGraph, for a tool that reports on a file rather than stopping at a fault.
#ifndef GRAPHRUN_RUNTIME_GRAPH_IMPORT_STEPS_H_
#define GRAPHRUN_RUNTIME_GRAPH_IMPORT_STEPS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/graph.h"

namespace graphrun {

// Why a runtime of GraphDef version `consumer` must refuse the graph. Without one, why any must.
std::vector<std::string> VersionFaults(const proto::VersionDef& versions,
                                       std::optional<int> consumer);

struct ImportedNodes {
  StatusOr<Graph> graph;
  bool has_cycle = false;  // Whether that is what the error is about.
};

// The graph of the library's file.
ImportedNodes ImportNodes(const std::shared_ptr<const FunctionLibrary>& functions);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_IMPORT_STEPS_H_
