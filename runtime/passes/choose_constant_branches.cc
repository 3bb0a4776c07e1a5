#include <optional>

#include "runtime/graph/function_library.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// The function that an If or a Case is sure to run.
std::optional<int> ConstantChoice(const Node& node) {
  const FunctionUse use = FunctionUseOf(*node.info());
  if (use != FunctionUse::kIf && use != FunctionUse::kCase) return std::nullopt;
  const Constant* selector = UnconditionalConstant(node.input(0));
  if (selector == nullptr || selector->shape().dims() != 0) return std::nullopt;
  const StatusOr<Tensor> value = selector->Load();
  if (!value.ok()) return std::nullopt;
  if (use == FunctionUse::kCase) return BranchOfCase(*node.info(), *value->data<int32>());
  if (value->dtype() == DT_BOOL) return *value->data<bool>() ? 0 : 1;
  return std::nullopt;
}

}  // namespace

Status ChooseConstantBranches(Rewriter* rewriter, bool* has_chosen) {
  return rewriter->Sweep([&](const Node& node) -> Status {
    const std::optional<int> choice = ConstantChoice(node);
    if (!choice || !rewriter->FactsOfFunctions(node).is_transparent) return OkStatus();
    *has_chosen = true;
    // Under this name, the function's nodes keep theirs, and with them their random streams.
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(
            rewriter->graph().UniqueName(ScopeOfFunction(*node.info(), *choice)),
            "StatefulPartitionedCall",
            {{"f", *FunctionsOf(*node.info())[*choice]}, {"Tout", node.info()->output_types}},
            DataTypeSlice(node.info()->input_types).subspan(1)));
    const Node* call =
        rewriter->Add(std::move(info), {node.inputs().begin() + 1, node.inputs().end()},
                      node.control_inputs(), node.requested_device());
    rewriter->SetControlInputs(node, {call});
    return rewriter->Replace(node, node.num_outputs() == 0 ? "NoOp" : "IdentityN",
                             OutputsOf(*call));
  });
}

}  // namespace graphrun
