// The gradients of Switch and Merge. Loops and functions have theirs in runtime/gradients/.
#include "runtime/graph/gradient.h"

namespace graphrun::build {
namespace {

// Each branch's gradient is switched once more, since one that is all constants is never dead.
Gradients SwitchGradient(const ForwardOp& op) {
  const std::string_view type = op.type() == "RefSwitch" ? "Switch" : std::string_view(op.type());
  std::vector<Operand> branches;
  for (int i = 0; i < op.num_outputs(); ++i) {
    branches.emplace_back(Op(type, {op.grad(i), op.input(1)}, op.attrs()).sibling(i));
  }
  return {Op("Merge", branches)};
}

Gradients MergeGradient(const ForwardOp& op) {
  Gradients gradients;
  for (int i = 0; i < op.num_inputs(); ++i) {
    const Value is_taken = Op("Equal", {op.output(1), i});
    // An input that has a value but is not taken has no effect.
    const Value passed_over = Op("Switch", {op.input(i), is_taken});
    gradients.emplace_back(
        Op("Merge", {Op("Switch", {op.grad(), is_taken}).sibling(1), ZerosLike(passed_over)}));
  }
  return gradients;
}

REGISTER_GRADIENT("Switch", SwitchGradient);
REGISTER_GRADIENT("RefSwitch", SwitchGradient);
REGISTER_GRADIENT("_SwitchN", SwitchGradient);
REGISTER_GRADIENT("Merge", MergeGradient);
REGISTER_GRADIENT("RefMerge", MergeGradient);

}  // namespace
}  // namespace graphrun::build
