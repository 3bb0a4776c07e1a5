#include <algorithm>

#include "runtime/graph/callee.h"
#include "runtime/graph/late_lowering.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Values that are fed or computed are left to the kernel, which can check them and suit the
// function to them. Those that follow from sizes are as free as sizes are.
bool HasFixedValues(const NodeInfo& node, const KnownInputs& known) {
  return std::ranges::all_of(FixedInputsOf(node), [&known](int input) {
    return known.facts[input].value.IsInitialized() || known.facts[input].sizes;
  });
}

}  // namespace

Status LowerLateOps(Rewriter* rewriter) {
  bool has_lowered = false;
  TF_RETURN_IF_ERROR(rewriter->Sweep([&](const Node& node) -> Status {
    if (!IsLoweredLate(*node.info()) || node.inputs().empty()) return OkStatus();
    for (const Output input : node.inputs()) rewriter->InferredUpTo(*input.node);
    const KnownInputs known = KnownInputsOf(node, rewriter->InferredUpTo(*node.input(0).node));
    if (!HasFixedValues(*node.info(), known)) return OkStatus();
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
