#include "runtime/graph/import.h"

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/limit_errors.h"
#include "runtime/graph/forgiven_faults.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_linker.h"

namespace graphrun {
namespace {

// A producer up to this far ahead is too close to be the likely cause of a failure.
constexpr int kForwardCompatibilityWindow = 21;

Status CheckVersions(const proto::VersionDef& versions) {
  if (versions.producer() < 0) {
    return errors::InvalidArgument("the graph's producer version is negative: ",
                                   versions.producer());
  }
  if (versions.min_consumer() > kGraphDefVersion) {
    return errors::InvalidArgument("the graph needs a runtime of GraphDef version ",
                                   versions.min_consumer(), " or later; this one is ",
                                   kGraphDefVersion);
  }
  if (absl::c_linear_search(versions.bad_consumers(), kGraphDefVersion)) {
    return errors::InvalidArgument("the graph lists this runtime's GraphDef version, ",
                                   kGraphDefVersion, ", among its bad consumers");
  }
  return OkStatus();
}

Status CheckNodeCount(const proto::GraphDef& def) {
  int64_t count = def.node_size();
  for (const proto::FunctionDef& function : def.library().function()) {
    count += function.node_def_size();
  }
  if (count <= GetLimit(Limit::kNodes)) return OkStatus();
  return LimitExceeded(Limit::kNodes, StrCat("the graph has ", count, " nodes"));
}

StatusOr<Graph> ImportNodes(const std::shared_ptr<const FunctionLibrary>& functions) {
  const GraphFile& file = functions->file();
  // The library keeps the file open.
  const bool has_functions = file.def().library().function_size() > 0;
  Graph graph(file.def().versions().producer(), has_functions ? functions : nullptr);
  NodeLinker linker(&graph, *functions);
  for (const proto::NodeDef& def : file.def().node()) {
    if (!IsValidNodeName(def.name())) {
      return errors::InvalidArgument("'", def.name(), "' is not a valid node name");
    }
    TF_RETURN_IF_ERROR(linker.Declare(def));
  }
  TF_RETURN_IF_ERROR(
      linker.Link([&linker](std::string_view text, std::vector<NodeLinker::Source>* sources) {
        const TensorName name = ParseTensorName(text);
        sources->push_back({linker.Find(name.node), name.index});
        if (sources->back().node >= 0) return OkStatus();
        return errors::InvalidArgument("input '", text, "' names no node of the graph");
      }));
  return graph;
}

}  // namespace

bool IgnoresUnknownAttrsByDefault() {
  const char* const value = std::getenv("GRAPHRUN_IGNORE_UNKNOWN_ATTRS");
  return value != nullptr && std::string_view(value) == "1";
}

StatusOr<Graph> ImportGraph(const GraphFile& file, const ImportOptions& options) try {
  const proto::VersionDef& versions = file.def().versions();
  TF_RETURN_IF_ERROR(CheckLimitVariables());
  TF_RETURN_IF_ERROR(CheckVersions(versions));
  TF_RETURN_IF_ERROR(CheckNodeCount(file.def()));
  const auto library = std::make_shared<FunctionLibrary>(file, options.ignores_unknown_attrs);
  StatusOr<Graph> graph = ImportNodes(library);
  const Status status =
      graph.ok() ? CheckForgivenFaults(*graph, *library, options) : Status(graph.status());
  if (status.ok()) return graph;
  if (versions.producer() - kGraphDefVersion <= kForwardCompatibilityWindow) return status;
  return Status(status.code(),
                StrCat(status.message(), " (the graph has version ", versions.producer(),
                       ", which is newer than this runtime's ", kGraphDefVersion, ")"));
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
