#include "runtime/gradients/backprop.h"

#include "absl/algorithm/container.h"
#include "runtime/gradients/assignments.h"
#include "runtime/gradients/branches.h"
#include "runtime/gradients/custom_gradients.h"
#include "runtime/gradients/function_gradients.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {
namespace {

using build::BuildError;
using build::ForwardOp;
using build::Gradient;
using build::Gradients;
using build::Value;

std::vector<Output> YsOf(const std::vector<Seed>& seeds) {
  std::vector<Output> ys;
  for (const Seed& seed : seeds) ys.push_back(seed.y);
  return ys;
}

void CheckGradient(const Gradient& gradient, Value input, int index) {
  const DataType dtype = gradient.values().dtype();
  if (dtype == input.dtype() || input.dtype() == DT_RESOURCE) return;
  throw BuildError(
      errors::Internal("its gradient for input ", index, " is ", dtype, ", not ", input.dtype()));
}

// Whether the node's `_gradient_op_type` gives it another op's gradient.
bool BorrowsGradient(const Node& node) {
  const build::GradientFunction* function = GradientFunctionOf(node);
  return function != nullptr &&
         (!node.is_known() || function != build::OrThrow(build::FindGradient(node.op())));
}

// A gradient function may count on the inputs and attrs of its own op, and on dtypes that can run.
Status BlameNode(const ForwardOp& op, const Status& internal) {
  const Node& node = op.node();
  if (BorrowsGradient(node)) {
    return errors::InvalidArgument("its _gradient_op_type is ", op.attr("_gradient_op_type"),
                                   ", whose gradient needs other inputs, outputs or attrs");
  }
  if (KernelsForOp(node.op()).empty()) return internal;
  const Status kernel = FindKernel(*node.info(), DEVICE_CPU).status();
  return kernel.ok() ? internal : kernel;
}

class Backprop {
 public:
  Backprop(build::Builder* builder, const std::vector<Seed>& seeds, const std::vector<Output>& xs,
           const Sweep& sweep)
      : builder_(builder),
        sweep_(sweep),
        activity_(builder->graph(), xs, YsOf(seeds)),
        assigned_(FindAssignedInputs(builder->graph(), xs, activity_)),
        branches_(builder->graph()) {
    // Only the sweep itself shows whether a gradient reaches those inputs.
    if (!assigned_.state.empty()) {
      std::vector<Output> watched = xs;
      absl::c_copy(assigned_.state, std::back_inserter(watched));
      activity_ = Activity(builder->graph(), watched, YsOf(seeds));
    }
    for (const Seed& seed : seeds) terms_[seed.y].push_back(seed.gradient);
  }

  void Run() {
    const std::vector<const Node*> nodes = builder_->graph().nodes();  // The sweep appends to them.
    std::for_each(nodes.rbegin(), nodes.rend(), [this](const Node* node) { Visit(*node); });
  }

  // All consumers of the tensor have had their turn.
  Gradient Total(Output tensor) {
    const auto found = terms_.find(tensor);
    if (found == terms_.end()) return {};
    found->second = {Sum(found->second)};
    return found->second.front();
  }

 private:
  void Visit(const Node& node) {
    builder_->set_scope(StrCat(sweep_.source, "/", node.name(), "_grad"));
    std::vector<bool> wanted;
    for (const Output input : node.inputs()) wanted.push_back(activity_.IsActive(input));
    if (!absl::c_linear_search(wanted, true)) return;

    Gradients incoming;
    Output reached;
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Output output = node.output(i);
      incoming.push_back(activity_.IsActive(output) ? Total(output) : Gradient());
      if (incoming.back() && reached.node == nullptr) reached = output;
    }
    if (reached.node == nullptr) return;

    const std::string description = node.DebugString();
    const ForwardOp op(builder_, &node, std::move(incoming), std::move(wanted), sweep_.source);
    const std::vector<Output> inputs = node.inputs();  // A While gains more.
    Status status = build::Catching([&] { Distribute(op, inputs, Differentiate(op, reached)); });
    if (errors::IsInternal(status)) status = BlameNode(op, status);
    OrThrow(errors::WithContext(status, "cannot differentiate ", description));
  }

  Gradients Differentiate(const ForwardOp& op, Output reached) const {
    if (const std::string attrs = RefusedAttrsOf(op.node()); !attrs.empty()) {
      throw BuildError(
          errors::Unimplemented("it has the unknown attr ", attrs, ". ", kWayPastUnknownAttrs));
    }
    if (NamesCustomGradient(op.node())) {
      if (std::optional<Gradients> custom = CustomGradientsOf(op, sweep_)) return *custom;
    }
    if (const build::GradientFunction* function = GradientFunctionOf(op.node())) {
      return *function != nullptr ? (*function)(op) : Gradients();
    }
    if (RunsDifferentiableFunctions(op.node())) return DifferentiateFunctions(op, sweep_);
    throw BuildError(errors::Unimplemented(
        op.node().is_known() ? "no gradient is registered for " : "unknown op ", op.type(),
        ", which is on the path ", activity_.PathThrough(reached)));
  }

  void Distribute(const ForwardOp& op, const std::vector<Output>& inputs,
                  const Gradients& gradients) {
    if (gradients.size() > inputs.size()) {
      throw BuildError(errors::Internal("it has ", inputs.size(), " inputs, but got ",
                                        gradients.size(), " gradients"));
    }
    for (int i = 0; i < std::ssize(gradients); ++i) {
      if (!gradients[i] || !op.wants(i)) continue;
      CheckIsNotAssigned(op.node(), i);
      const Value input(builder_, inputs[i]);
      CheckGradient(gradients[i], input, i);
      // A branch that is not taken adds nothing to a tensor that it reads from outside itself.
      const bool may_be_dead = !branches_.RunsWhenever(op.node(), inputs[i]);
      terms_[inputs[i]].push_back(may_be_dead ? OrElse(gradients[i].Dense(), ZerosLike(input))
                                              : gradients[i]);
    }
  }

  void CheckIsNotAssigned(const Node& node, int input) const {
    const auto found = assigned_.assigners.find(std::pair(&node, input));
    if (found == assigned_.assigners.end()) return;
    throw BuildError(errors::Unimplemented(
        "it reads what ", *found->second,
        " assigns, and no gradient flows through an assignment; use the assigned value itself or, "
        "to treat it as a constant, put it through StopGradient"));
  }

  build::Builder* builder_;
  const Sweep& sweep_;
  Activity activity_;
  AssignedInputs assigned_;
  Branches branches_;
  absl::flat_hash_map<Output, Gradients> terms_;
};

}  // namespace

Sweep Sweep::Into(const Graph& body) const {
  // A function that calls itself would be differentiated for ever.
  constexpr int kMaxDepth = 32;
  // Even an empty body takes about as long as this many nodes do.
  constexpr int kLeastNodes = 50;
  if (depth == kMaxDepth) {
    throw BuildError(errors::Unimplemented("its functions are recursive, or nested more than ",
                                           kMaxDepth, " deep"));
  }
  *allowance -= std::max(body.num_nodes(), kLeastNodes);
  if (*allowance < 0) {
    throw BuildError(errors::ResourceExhausted(
        "counted for each place of call, the functions on the way exceed ", kMaxBodyNodes,
        " nodes or ", kMaxBodyNodes / kLeastNodes, " bodies"));
  }
  return {source, ignores_missing_gradients, depth + 1, allowance};
}

Gradients Backpropagate(build::Builder* builder, const std::vector<Seed>& seeds,
                        const std::vector<Output>& xs, const Sweep& sweep) {
  Backprop backprop(builder, seeds, xs, sweep);
  backprop.Run();
  builder->set_scope(sweep.source);
  Gradients gradients;
  for (const Output x : xs) gradients.push_back(backprop.Total(x));
  return gradients;
}

}  // namespace graphrun
