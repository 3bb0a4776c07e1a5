#include "runtime/interactive/client_nodes.h"

#include <random>

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/interactive/parse_message.h"
#include "runtime/registry/node_files.h"

namespace graphrun {
namespace {

void RemoveClientMarks(google::protobuf::RepeatedPtrField<proto::NodeDef>* nodes) {
  for (proto::NodeDef& node : *nodes) RemoveClientMark(&node);
}

bool IsClients(const Node& node) { return HasTrustedMark(*node.info(), ClientMark()); }

}  // namespace

const std::string& ClientMark() {
  static const auto* const mark = [] {
    std::random_device random;
    return new std::string(StrCat(random(), "-", random(), "-", random(), "-", random()));
  }();
  return *mark;
}

NodeInfoPtr MarkedAsClients(NodeInfoPtr node) {
  if (!absl::c_linear_search(node->input_types, DT_STRING) &&
      !absl::c_linear_search(node->output_types, DT_STRING)) {
    return node;
  }
  auto marked = std::make_shared<NodeInfo>(*node);
  marked->attrs.Set(kTrustedMarkAttr, ClientMark());
  return marked;
}

StatusOr<std::vector<Tensor>> ClientStringsOf(const Graph& graph, const Endpoints& endpoints) {
  std::vector<Tensor> strings;
  for (const Node* node : NeededNodes(graph, endpoints)) {
    if (IsClients(*node)) continue;
    for (const Output input : node->inputs()) {
      const Constant* const constant = input.node->constant();
      if (constant == nullptr || !IsClients(*input.node)) continue;
      TF_ASSIGN_OR_RETURN(strings.emplace_back(), constant->Load());
    }
  }
  return strings;
}

void RemoveClientMark(proto::NodeDef* node) { EraseAttrEntry(*node, kTrustedMarkAttr); }

StatusOr<std::string> GraphWithoutClientMarks(std::string graph_def) {
  if (graph_def.find(ClientMark()) == std::string::npos) return graph_def;
  TF_ASSIGN_OR_RETURN(auto graph, ParseMessage<proto::GraphDef>(graph_def));
  RemoveClientMarks(graph.mutable_node());
  for (int i = 0; i < graph.library().function_size(); ++i) {
    RemoveClientMarks(graph.mutable_library()->mutable_function(i)->mutable_node_def());
  }
  return graph.SerializeAsString();
}

StatusOr<std::string> FunctionWithoutClientMarks(std::string_view function_def) {
  TF_ASSIGN_OR_RETURN(auto function, ParseMessage<proto::FunctionDef>(function_def));
  RemoveClientMarks(function.mutable_node_def());
  return function.SerializeAsString();
}

}  // namespace graphrun
