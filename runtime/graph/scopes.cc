#include "runtime/graph/scopes.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

namespace graphrun {

bool UsesScope(const Graph& graph, std::string_view name) {
  return absl::c_any_of(graph.nodes(), [name](const Node* node) {
    const std::string& full = node->name();
    return full.starts_with(name) && (full.size() == name.size() || full[name.size()] == '/');
  });
}

std::string UnusedScope(const Graph& graph, std::string_view base) {
  absl::flat_hash_set<std::string_view> used;
  for (const Node* node : graph.nodes()) {
    const std::string_view name = node->name();
    if (name.starts_with(base)) used.insert(name.substr(0, name.find('/', base.size())));
  }
  std::string scope(base);
  for (int suffix = 1; used.contains(scope); ++suffix) scope = StrCat(base, "_", suffix);
  return scope;
}

}  // namespace graphrun
