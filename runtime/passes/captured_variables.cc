#include "runtime/passes/captured_variables.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/dependencies.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

bool IsSharedIterator(const Node* node) { return node->trait<trait::SharesIterator>() != nullptr; }

bool CapturesHandle(const Node* node) {
  return node->trait<trait::UsesDatasets>() != nullptr && node->runs_functions() &&
         absl::c_linear_search(node->info()->input_types, DT_RESOURCE);
}

}  // namespace

std::set<std::string> VariablesBehindIterators(const CallGraph& call, const Graph& graph) {
  if (absl::c_none_of(WithFunctionBodies(call.graph.nodes()), IsSharedIterator)) return {};
  // Where a function builds such a dataset, any handle that is passed to a function may reach it.
  const std::vector<const Node*> nodes = WithFunctionBodies(graph.nodes());
  const bool is_within_function =
      absl::c_any_of(absl::MakeSpan(nodes).subspan(graph.num_nodes()), CapturesHandle);
  std::set<std::string> names;
  for (const Node* node : graph.nodes()) {
    if (!(is_within_function ? node->runs_functions() : CapturesHandle(node))) continue;
    for (const Output input : node->inputs()) {
      if (input.dtype() != DT_RESOURCE) continue;
      const NodeInfo& source = *BehindIdentities(input).node->info();
      if (DeclaresVariable(source)) names.insert(VariableName(source));
    }
  }
  return names;
}

}  // namespace graphrun
