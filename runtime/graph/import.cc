#include "runtime/graph/import.h"

#include <cstdlib>

#include "graphrun/proto/graph.pb.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/limit_errors.h"
#include "runtime/graph/forgiven_faults.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/import_steps.h"
#include "runtime/io/encoded_nodes.h"

namespace graphrun {
namespace {

// A producer up to this far ahead is too close to be the likely cause of a failure.
constexpr int kForwardCompatibilityWindow = 21;

Status CheckNodeCount(const GraphFile& file) {
  int64_t count = std::ssize(file.encoded_nodes().Of(file.outline()));
  for (const proto::FunctionDef& function : file.outline().library().function()) {
    count += std::ssize(file.encoded_nodes().Of(function));
  }
  if (count <= GetLimit(Limit::kNodes)) return OkStatus();
  return LimitExceeded(Limit::kNodes, StrCat("the graph has ", count, " nodes"));
}

}  // namespace

bool IgnoresUnknownAttrsByDefault() {
  const char* const value = std::getenv("GRAPHRUN_IGNORE_UNKNOWN_ATTRS");
  return value != nullptr && std::string_view(value) == "1";
}

StatusOr<Graph> ImportGraph(const GraphFile& file, const ImportOptions& options) try {
  const proto::VersionDef& versions = file.outline().versions();
  TF_RETURN_IF_ERROR(CheckLimitVariables());
  if (const auto faults = VersionFaults(versions, kGraphDefVersion); !faults.empty()) {
    return errors::InvalidArgument(faults.front());
  }
  TF_RETURN_IF_ERROR(CheckNodeCount(file));
  const auto library = std::make_shared<FunctionLibrary>(file, options.ignores_unknown_attrs);
  StatusOr<Graph> graph = ImportNodes(library).graph;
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
