#include "runtime/passes/drop_self_assignments.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/function_library.h"
#include "runtime/passes/inline_calls.h"
#include "runtime/passes/rewriter.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// For each node, the tensors that its outputs are copies of.
class Origins {
 public:
  explicit Origins(const Graph& graph) {
    for (const Node* node : graph.nodes()) {
      const bool forwards = node->trait<trait::ForwardsInputs>() != nullptr;
      if (!forwards && node->op() != "EnsureShape") continue;
      for (int i = 0; i < std::min(node->num_inputs(), node->num_outputs()); ++i) {
        const Output origin = Of(node->input(i));
        origins_[node->output(i)] = origin;
      }
    }
  }

  Output Of(Output tensor) const {
    const auto found = origins_.find(tensor);
    return found == origins_.end() ? tensor : found->second;
  }

 private:
  absl::flat_hash_map<Output, Output> origins_;
};

// Restoring and training assign what an op of theirs computes.
bool MayAssignOwnValue(const Node* node) {
  if (node->op() != "AssignVariableOp" || !node->is_known()) return false;
  const Node& source = *BehindIdentities(node->input(1)).node;
  return FunctionUseOf(*source.info()) == FunctionUse::kCall ||
         source.trait<trait::ForwardsInputs>() != nullptr;
}

}  // namespace

Status DropSelfAssignments(CallGraph* call) {
  if (absl::c_none_of(WithFunctionBodies(call->graph.nodes()), MayAssignOwnValue))
    return OkStatus();
  TF_RETURN_IF_ERROR(InlineCalls(call));
  const Origins origins(call->graph);
  const auto variable_of = [&](Output handle) -> std::string_view {
    const NodeInfo& source = *origins.Of(handle).node->info();
    if (!DeclaresVariable(source) || IsAnonymousVariable(source)) return {};
    return VariableName(source);
  };

  // After any other write, assigning an earlier value would undo that.
  std::vector<const Node*> assignments;
  absl::flat_hash_set<std::string_view> written;
  for (const Node* node : call->graph.nodes()) {
    if (node->trait<trait::ReadsVariable>() || node->trait<trait::ForwardsInputs>()) continue;
    if (node->op() == "AssignVariableOp" && !variable_of(node->input(0)).empty()) {
      const Node* read = ProducerOf(origins.Of(node->input(1)), "ReadVariableOp");
      if (read != nullptr && origins.Of(read->input(0)) == origins.Of(node->input(0))) {
        assignments.push_back(node);
        continue;
      }
    }
    for (const Output input : node->inputs()) {
      if (input.dtype() != DT_RESOURCE) continue;
      const Node& source = *origins.Of(input).node;
      if (source.num_inputs() > 0 || FeedIndex(source) >= 0) return OkStatus();  // Of any variable.
      written.insert(variable_of(input));
    }
  }
  for (const Node* node : WithFunctionBodies(call->graph.nodes())) {
    const bool is_within = call->graph.NodeNamed(node->name()) != node;
    if (is_within && DeclaresVariable(*node->info())) written.insert(VariableName(*node->info()));
  }

  for (const Node* node : assignments) {
    if (written.contains(variable_of(node->input(0)))) continue;
    // The read still fails where the variable has no value.
    std::vector<const Node*> awaited = node->control_inputs();
    awaited.push_back(origins.Of(node->input(1)).node);
    TF_ASSIGN_OR_RETURN(NodeInfoPtr nothing, MakeNodeInfoForInputs(node->name(), "NoOp", {}, {}));
    call->graph.ReplaceNode(node, std::move(nothing), {});
    call->graph.SetControlInputs(node, std::move(awaited));
  }
  call->Prune();
  return OkStatus();
}

}  // namespace graphrun
