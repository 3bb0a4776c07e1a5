#include "runtime/executor/colocation.h"

#include <numeric>
#include <string_view>

#include "runtime/graph/names.h"

namespace graphrun {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(NodeGroups parents) : parents_(std::move(parents)) {}

  void Join(int a, int b) { parents_[Root(a)] = Root(b); }

  NodeGroups Groups() && {
    for (int i = 0; i < std::ssize(parents_); ++i) parents_[i] = Root(i);
    return std::move(parents_);
  }

 private:
  int Root(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  NodeGroups parents_;
};

}  // namespace

NodeGroups GroupByState(const Graph& graph, absl::FunctionRef<bool(const Node&)> is_exempt) {
  NodeGroups alone(graph.num_nodes());
  std::iota(alone.begin(), alone.end(), 0);
  DisjointSets sets(std::move(alone));
  for (const Node* node : graph.nodes()) {
    for (int i = 0; i < node->num_inputs(); ++i) {
      const DataType dtype = node->info()->input_types[i];
      const Node& source = *node->input(i).node;
      if (!IsRefType(dtype) && dtype != DT_RESOURCE) continue;
      if (!is_exempt(*node) && !is_exempt(source)) sets.Join(node->id(), source.id());
    }
  }
  return std::move(sets).Groups();
}

NodeGroups GroupByClass(const Graph& graph, NodeGroups groups) {
  DisjointSets sets(std::move(groups));
  absl::flat_hash_map<std::string_view, int> first_with_label;
  for (const Node* node : graph.nodes()) {
    const AttrValue* entries = node->attrs().Find("_class");
    if (entries == nullptr || !entries->Is(AttrKind::kString, true)) continue;
    for (const std::string_view entry : entries->strings()) {
      if (!entry.starts_with(kColocationPrefix)) continue;
      const std::string_view label = entry.substr(kColocationPrefix.size());
      const Node* named = graph.NodeNamed(label);
      const int own = named != nullptr ? named->id() : node->id();
      sets.Join(node->id(), first_with_label.try_emplace(label, own).first->second);
    }
  }
  return std::move(sets).Groups();
}

}  // namespace graphrun
