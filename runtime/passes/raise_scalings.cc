#include "runtime/graph/step_names.h"
#include "runtime/passes/passes.h"
#include "runtime/passes/program_builder.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

bool OnlyRearranges(const Rewriter& rewriter, const Node& node) {
  return (node.trait<trait::Transposes>() != nullptr || node.trait<trait::Reshapes>() != nullptr) &&
         IsFusible(node) && node.control_inputs().empty() &&
         SoleFollower(rewriter, node) != nullptr;
}

Status RaiseScaling(Rewriter* rewriter, const StableValues& stable, const Node& node) {
  const std::optional<Opcode> opcode =
      node.num_inputs() == 2 && node.trait<trait::Elementwise>() != nullptr
          ? OpcodeOf(rewriter, node)
          : std::nullopt;
  if (opcode != Opcode::kMul && opcode != Opcode::kDiv) return OkStatus();
  const int value_at = opcode == Opcode::kMul && LiteralOf(node.input(0)) ? 1 : 0;
  const Output value = node.input(value_at);
  const Output factor = node.input(1 - value_at);
  // Before an element-wise node it costs next to nothing where it is.
  const Node* const reader = rewriter->SoleReader(node);
  if (!OnlyRearranges(*rewriter, *value.node) || !LiteralOf(factor) ||
      !rewriter->IsFree(*factor.node) || !node.control_inputs().empty() || reader == nullptr ||
      reader->trait<trait::Elementwise>() != nullptr) {
    return OkStatus();
  }
  constexpr size_t kMaxDistance = 4;
  std::vector<const Node*> passed = {value.node};
  while (passed.size() < kMaxDistance && OnlyRearranges(*rewriter, *passed.back()->input(0).node)) {
    passed.push_back(passed.back()->input(0).node);
  }
  const Node* const first = passed.back();
  if (!stable.Contains(first->input(0))) return OkStatus();
  TF_ASSIGN_OR_RETURN(
      NodeInfoPtr info,
      MakeNodeInfoForInputs(rewriter->graph().UniqueName(NameInRole(node.name(), "raised")),
                            node.op(), node.attrs(), {DT_FLOAT, DT_FLOAT}));
  const Node* const scaled =
      rewriter->Add(std::move(info), {first->input(0), factor}, {}, node.requested_device());
  rewriter->SetInput(*first, 0, scaled->output(0));
  for (const Node* each : passed) {
    auto renamed = std::make_shared<NodeInfo>(*each->info());
    renamed->name = rewriter->graph().UniqueName(NameInRole(each->name(), "scaled"));
    rewriter->Replace(*each, std::move(renamed), each->inputs());
  }
  rewriter->Redirect(node.output(0), value);
  return OkStatus();
}

}  // namespace

Status RaiseScalings(Rewriter* rewriter) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep([&](const Node& node) { return RaiseScaling(rewriter, stable, node); });
}

}  // namespace graphrun
