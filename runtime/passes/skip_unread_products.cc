#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Whether waiting for the tensor's node is as good as reading it. A Switch runs whichever of its
// outputs is dead, and reading a variable can fail.
bool CanBeWaitedFor(Output tensor) {
  return tensor.node->control_flow() == ControlFlow::kNone && !IsRefType(tensor.dtype());
}

}  // namespace

Status SkipUnreadProducts(Rewriter* rewriter) {
  const auto is_wanted = [rewriter](Use use) {
    return !use.is_control() || use.node == rewriter->call().results;
  };
  return rewriter->Sweep([&](const Node& node) -> Status {
    if (node.trait<trait::Costly>() == nullptr || !node.is_pure() ||
        absl::c_any_of(rewriter->UsesOf(node), is_wanted) ||
        !absl::c_all_of(node.inputs(), CanBeWaitedFor)) {
      return OkStatus();
    }
    std::vector<const Node*> awaited = node.control_inputs();
    for (const Output input : node.inputs()) awaited.push_back(input.node);
    rewriter->SetControlInputs(node, std::move(awaited));
    return rewriter->Replace(node, "NoOp", {});
  });
}

}  // namespace graphrun
