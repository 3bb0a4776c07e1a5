#include "runtime/graph/dependencies.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "runtime/core/limits.h"
#include "runtime/graph/attr_rules.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {

bool IsPlaceholder(const Node& node) {
  return node.trait<trait::Placeholder>() != nullptr && node.num_inputs() == 0;
}

PartialTensorShape DeclaredShape(const NodeInfo& node, int producer_version) {
  if (node.trait<trait::Placeholder>() == nullptr) return {};
  // Until then a scalar could not be told from a shape that was left open.
  constexpr int kLastVersionWithoutScalars = 21;
  const PartialTensorShape& shape = node.attrs.at("shape").shape();
  const bool is_open = node.op == "Placeholder" && shape.dims() == 0 &&
                       producer_version <= kLastVersionWithoutScalars;
  return is_open ? PartialTensorShape() : shape;
}

PartialTensorShape DeclaredShape(const Graph& graph, const Node& node) {
  return DeclaredShape(*node.info(), graph.producer_version());
}

std::vector<const Node*> NeededNodes(const Graph& graph, const Endpoints& endpoints) {
  const absl::flat_hash_set<Output> fed(endpoints.feeds.begin(), endpoints.feeds.end());
  std::vector<bool> needed(graph.num_nodes());
  std::vector<const Node*> unexpanded;
  const auto need_node = [&](const Node* node) {
    // Waiting for a placeholder means waiting for its value, which a feed gives at once.
    if (node->trait<trait::Placeholder>() != nullptr && fed.contains(node->output(0))) return;
    if (!needed[node->id()]) unexpanded.push_back(node);
    needed[node->id()] = true;
  };
  const auto need_tensor = [&](Output tensor) {
    if (!fed.contains(tensor)) need_node(tensor.node);
  };
  for (const Output fetch : endpoints.fetches) need_tensor(fetch);
  for (const Node* target : endpoints.targets) need_node(target);
  while (!unexpanded.empty()) {
    const Node* node = unexpanded.back();
    unexpanded.pop_back();
    for (const Output input : node->inputs()) need_tensor(input);
    for (const Node* input : node->control_inputs()) need_node(input);
  }

  std::vector<const Node*> nodes;
  for (const Node* node : graph.nodes()) {
    if (needed[node->id()]) nodes.push_back(node);
  }
  return nodes;
}

std::vector<const Node*> WithFunctionBodies(std::vector<const Node*> nodes) {
  // A function can call itself with ever new attrs, so the search needs an end.
  constexpr size_t kMostBodies = 1 << 16;
  const size_t most_nodes = nodes.size() + std::max<size_t>(2 * GetLimit(Limit::kNodes), 1 << 22);
  absl::flat_hash_set<const CallGraph*> seen;
  for (size_t i = 0; i < nodes.size() && seen.size() < kMostBodies; ++i) {
    const Node& node = *nodes[i];
    if (!node.runs_functions()) continue;
    for (const NameAttrList* function : FunctionsOf(*node.info())) {
      if (nodes.size() > most_nodes) return nodes;
      const auto body = BodyOf(*function, node.functions()).value_or(nullptr);
      if (body == nullptr || !seen.insert(body.get()).second) continue;
      for (const Node* inner : body->graph.nodes()) {
        if (inner != body->results && FeedIndex(*inner) < 0) nodes.push_back(inner);
      }
    }
  }
  return nodes;
}

std::vector<MissingOp> FindMissingOps(const std::vector<const Node*>& nodes, bool has_gpu) {
  std::map<std::pair<std::string, std::string>, std::vector<const Node*>> groups;
  for (const Node* node : WithFunctionBodies(nodes)) {
    if (const std::string attrs = RefusedAttrsOf(*node); !attrs.empty()) {
      groups[{node->op(), StrCat(node->op(), " with the unknown attr ", attrs)}].push_back(node);
      continue;
    }
    if (node->is_loop_boundary()) continue;  // These have no kernels of their own.
    if (has_gpu && FindKernel(*node->info(), DEVICE_GPU).ok()) continue;
    const Status status = FindKernel(*node->info(), DEVICE_CPU).status();
    if (errors::IsUnimplemented(status))
      groups[{node->op(), status.error_message()}].push_back(node);
  }
  std::vector<MissingOp> missing;
  for (auto& [key, group] : groups) {
    const bool lacks_attr = !RefusedAttrsOf(*group.front()).empty();
    missing.push_back({key.first, key.second, std::move(group), lacks_attr});
  }
  return missing;
}

}  // namespace graphrun
