#include "runtime/graph/import_steps.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_linker.h"
#include "runtime/io/encoded_nodes.h"

namespace graphrun {
namespace {

Status DeclareAndLink(absl::Span<const EncodedNode> nodes, NodeLinker& linker) {
  linker.Reserve(nodes.size());
  for (const EncodedNode node : nodes) {
    if (const std::string_view name = node.Fields().name; !IsValidNodeName(name)) {
      return errors::InvalidArgument("'", name, "' is not a valid node name");
    }
    TF_RETURN_IF_ERROR(linker.Declare(node));
  }
  return linker.Link([&linker](std::string_view text, std::vector<NodeLinker::Source>* sources) {
    const TensorName name = ParseTensorName(text);
    sources->push_back({linker.Find(name.node), name.index});
    if (sources->back().node >= 0) return OkStatus();
    return errors::InvalidArgument("input '", text, "' names no node of the graph");
  });
}

}  // namespace

std::vector<std::string> VersionFaults(const proto::VersionDef& versions,
                                       std::optional<int> consumer) {
  std::vector<std::string> faults;
  if (versions.producer() < 0) {
    faults.push_back(StrCat("the graph's producer version is negative: ", versions.producer()));
  }
  if (!consumer) return faults;
  if (versions.min_consumer() > *consumer) {
    faults.push_back(StrCat("the graph needs a runtime of GraphDef version ",
                            versions.min_consumer(), " or later; this one is ", *consumer));
  }
  if (absl::c_linear_search(versions.bad_consumers(), *consumer)) {
    faults.push_back(StrCat("the graph lists this runtime's GraphDef version, ", *consumer,
                            ", among its bad consumers"));
  }
  return faults;
}

ImportedNodes ImportNodes(const std::shared_ptr<const FunctionLibrary>& functions) {
  const proto::GraphDef& def = functions->file().outline();
  // The library keeps the file open.
  const bool has_functions = def.library().function_size() > 0;
  Graph graph(def.versions().producer(), has_functions ? functions : nullptr);
  NodeLinker linker(&graph, *functions);
  const Status status = DeclareAndLink(functions->file().encoded_nodes().Of(def), linker);
  if (!status.ok()) return {status, linker.has_cycle()};
  return {std::move(graph)};
}

}  // namespace graphrun
