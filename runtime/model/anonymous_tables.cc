#include "runtime/model/anonymous_tables.h"

#include <algorithm>

namespace graphrun {
namespace {

constexpr std::string_view kAnonymousPrefix = "Anonymous";
constexpr std::string_view kContainerOfAnonymous = "anonymous";

// AnonymousHashTable is HashTableV2 without a name, and so are its kin.
std::string NamedFormOf(const Node& node) {
  return StrCat(node.op().substr(kAnonymousPrefix.size()), "V2");
}

}  // namespace

bool IsAnonymousTable(const Node& node) {
  return node.is_known() && node.op().starts_with(kAnonymousPrefix) &&
         node.info()->registration->def.FindAttr("key_dtype") != nullptr;
}

Status NameAnonymousTables(Graph& graph) {
  for (const Node* node : graph.nodes()) {
    if (!IsAnonymousTable(*node)) continue;
    AttrMap attrs = node->attrs();
    attrs.Set("container", std::string(kContainerOfAnonymous));
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(node->name(), NamedFormOf(*node), std::move(attrs),
                                              node->info()->input_types));
    graph.ReplaceNode(node, std::move(info), node->inputs());
  }
  return OkStatus();
}

StatusOr<const Node*> FindFormerlyAnonymous(const Graph& graph, const Node& declaration) {
  const auto is_alike = [&](const Node* node) {
    const auto agrees = [&](const char* attr) {
      return node->attrs().at(attr).type() == declaration.attrs().at(attr).type();
    };
    return node->op() == NamedFormOf(declaration) &&
           node->attrs().at("container").s() == kContainerOfAnonymous && agrees("key_dtype") &&
           agrees("value_dtype");
  };
  if (std::ranges::count_if(graph.nodes(), is_alike) == 1) {
    return *std::ranges::find_if(graph.nodes(), is_alike);
  }
  return errors::Unimplemented(
      "it captures one of several anonymous tables that are alike; export it as a signature");
}

}  // namespace graphrun
