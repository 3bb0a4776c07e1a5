#include "runtime/graph/callee.h"
#include "runtime/graph/late_lowering.h"
#include "runtime/passes/passes.h"

namespace graphrun {

Status LowerLateOps(Rewriter* rewriter) {
  bool has_lowered = false;
  TF_RETURN_IF_ERROR(rewriter->Sweep([&](const Node& node) -> Status {
    if (!IsLoweredLate(*node.info()) || node.inputs().empty()) return OkStatus();
    for (const Output input : node.inputs()) rewriter->InferredUpTo(*input.node);
    const KnownInputs known = KnownInputsOf(node, rewriter->InferredUpTo(*node.input(0).node));
    StatusOr<NameAttrList> function = LowerLate(*node.info(), known);
    if (!function.ok()) return OkStatus();  // Its kernel will know more, or say what is wrong.
    TF_ASSIGN_OR_RETURN(NodeInfoPtr call, AsLoweredCall(*node.info(), *std::move(function)));
    rewriter->Replace(node, std::move(call), node.inputs());
    has_lowered = true;
    return OkStatus();
  }));
  if (!has_lowered) return OkStatus();
  return rewriter->Rebuild([](CallGraph* call) { return InlineCalls(call); });
}

}  // namespace graphrun
