#include <optional>

#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

bool IsFloatOne(Output tensor) {
  const Constant* constant = UnconditionalConstant(tensor);
  if (constant == nullptr || constant->dtype() != DT_FLOAT || constant->shape().dims() != 0) {
    return false;
  }
  const StatusOr<Tensor> value = constant->Load();
  return value.ok() && *value->data<float>() == 1;
}

// The input that `tensor` is a copy of, if it is one.
std::optional<Output> CopiedInput(Output tensor, const Rewriter& rewriter) {
  const Node& node = *tensor.node;
  const bool forwards =
      node.trait<trait::ForwardsInputs>() != nullptr && !node.info()->registration->def.is_stateful;
  if (forwards && node.num_inputs() == 1) return node.input(0);
  // After a variable or a branch these do more: each output of IdentityN waits for all its inputs,
  // and a product keeps a value that a later assignment would change.
  if (!rewriter.IsFree(node)) return std::nullopt;
  if (forwards) return node.input(tensor.index);
  if (node.op() == "Cast" && node.input(0).dtype() == tensor.dtype()) return node.input(0);
  if (node.op() == "Mul" && IsFloatOne(node.input(1))) return node.input(0);
  if (node.op() == "Mul" && IsFloatOne(node.input(0))) return node.input(1);
  return std::nullopt;
}

Output Bypass(Output tensor, const Rewriter& rewriter) {
  if (!tensor.node->control_inputs().empty()) return tensor;
  const std::optional<Output> source = CopiedInput(tensor, rewriter);
  // The node that consumes a ref fixes when the variable is read.
  return source && !IsRefType(source->dtype()) ? *source : tensor;
}

// The node to wait for instead of `node`; null if there is nothing to wait for.
const Node* BypassControl(const Node* node, const Rewriter& rewriter) {
  if (node->num_inputs() == 1 && node->num_outputs() == 1) {
    const Node* source = Bypass(node->output(0), rewriter).node;
    // A Switch runs whichever of its outputs is dead.
    if (source->control_flow() == ControlFlow::kNone) node = source;
  }
  const bool does_nothing =
      node->constant() != nullptr || node->op() == "NoOp" || IsLiveFeed(*node);
  return does_nothing && node->control_inputs().empty() ? nullptr : node;
}

}  // namespace

Status BypassIdentities(Rewriter* rewriter) {
  // A node's inputs have had their turn, so one hop reaches the start of a chain.
  return rewriter->Sweep([rewriter](const Node& node) {
    for (int i = 0; i < node.num_inputs(); ++i) {
      rewriter->SetInput(node, i, Bypass(node.input(i), *rewriter));
    }
    std::vector<const Node*> control_inputs;
    for (const Node* input : node.control_inputs()) {
      if (const Node* source = BypassControl(input, *rewriter)) control_inputs.push_back(source);
    }
    rewriter->SetControlInputs(node, std::move(control_inputs));
    return OkStatus();
  });
}

}  // namespace graphrun
