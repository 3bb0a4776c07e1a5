#include "runtime/model/refreeze.h"

#include "runtime/model/embed_state.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Whether this is the Merge that EmbedVariable or EmbedTable leaves.
bool FillsItself(const Node& node) {
  if (node.control_flow() != ControlFlow::kMerge || node.num_inputs() != 2) return false;
  const Node& branch = *node.input(1).node;
  if (branch.control_flow() != ControlFlow::kSwitch) return false;
  const Node& state = *branch.input(0).node;
  return (DeclaresTable(state) || DeclaresVariable(*state.info())) &&
         state.name().starts_with(StrCat(node.name(), "/", state.op()));
}

}  // namespace

StatusOr<FrozenModel> FillAndFreeze(const Model& model, FreezeOptions options) {
  for (const Node* node : model.graph->nodes()) {
    if (FillsItself(*node)) options.inits.push_back(node->name());
  }
  return Freeze(model, options);
}

}  // namespace graphrun
