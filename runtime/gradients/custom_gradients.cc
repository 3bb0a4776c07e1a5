#include "runtime/gradients/custom_gradients.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

using build::BuildError;
using build::ForwardOp;
using build::Gradient;
using build::Gradients;
using build::Op;
using build::Operand;
using build::Value;

bool IsSameValue(Output a, Output b) { return BehindIdentities(a) == BehindIdentities(b); }

// The other factor, if `tensor` is a product with `factor`.
std::optional<Output> CofactorOf(Output tensor, Output factor) {
  const Node& product = *BehindIdentities(tensor).node;
  if (product.op() != "Mul") return std::nullopt;
  if (IsSameValue(product.input(0), factor)) return product.input(1);
  if (IsSameValue(product.input(1), factor)) return product.input(0);
  return std::nullopt;
}

// The IdentityN of a custom gradient takes the results, and then the arguments.

// x Sigmoid(beta x). Early releases have no beta, and optimisers fold one that is constant.
bool IsSwish(const Node& node) {
  if (node.num_inputs() != 2 && node.num_inputs() != 3) return false;
  const Output x = node.input(1);
  const std::optional<Output> gate = CofactorOf(node.input(0), x);
  if (!gate || BehindIdentities(*gate).node->op() != "Sigmoid") return false;
  const Output logits = BehindIdentities(*gate).node->input(0);
  if (node.num_inputs() == 2) return IsSameValue(logits, x);
  const std::optional<Output> beta = CofactorOf(logits, x);
  if (beta && IsSameValue(*beta, node.input(2))) return true;
  const auto is_constant = [](Output tensor) {
    return BehindIdentities(tensor).node->constant() != nullptr;
  };
  return is_constant(node.input(2)) && (beta ? is_constant(*beta) : IsSameValue(logits, x));
}

// TensorFlow wraps tanh in double precision alone.
bool IsWideTanh(const Node& node) {
  if (node.num_inputs() != 2 || node.output(0).dtype() != DT_DOUBLE) return false;
  const Node& result = *BehindIdentities(node.input(0)).node;
  return result.op() == "Tanh" && IsSameValue(result.input(0), node.input(1));
}

// The dense form of tf.nn.ctc_loss negates a log-likelihood, which a loop finds from the LogSoftmax
// of the logits. Its other arguments are the labels, two lengths, and perhaps the unique labels.
bool IsDenseCtcLoss(const Graph& graph, const Node& node) {
  if (node.num_inputs() != 5 && node.num_inputs() != 7) return false;
  for (int i = 2; i < node.num_inputs(); ++i) {
    if (!DataTypeIsInteger(node.output(i).dtype())) return false;
  }
  if (BehindIdentities(node.input(0)).node->op() != "Neg") return false;
  const std::vector<const Node*> nodes = NeededNodes(
      graph,
      {.feeds = {node.inputs().begin() + 1, node.inputs().end()}, .fetches = {node.input(0)}});
  const auto normalizes = [&node](const Node* inner) {
    return inner->op() == "LogSoftmax" && IsSameValue(inner->input(0), node.input(1));
  };
  const auto loops = [](const Node* inner) {
    return FunctionUseOf(*inner->info()) == FunctionUse::kWhile;
  };
  return absl::c_any_of(nodes, normalizes) && absl::c_any_of(nodes, loops);
}

// TensorFlow's own custom gradients that only compute the ordinary one in another way.
bool EqualsOrdinaryGradient(const Graph& graph, const Node& node) {
  return node.op() == "IdentityN" &&
         (IsSwish(node) || IsWideTanh(node) || IsDenseCtcLoss(graph, node));
}

// TensorFlow traces the function with the node's inputs in place of all gradients, also of those
// that cannot exist.
Value SeedFor(const ForwardOp& op, int output, bool is_read) {
  const Value y = op.output(output);
  if (y.dtype() == DT_RESOURCE || y.dtype() == DT_STRING) return y;
  if (is_read || y.dtype() == DT_VARIANT) return op.grad(output);
  return op.builder().Constant(Tensor(y.dtype(), {0}));
}

Gradients CallBoundGradient(const ForwardOp& op, const BoundGradient& bound) {
  const auto misfit = [&bound](const auto&... problem) {
    return BuildError(
        errors::InvalidArgument("its gradient function '", bound.function.name, "' ", problem...));
  };
  const auto body = build::OrThrow(BodyOf(bound.function, op.node().functions()));
  const int64_t seeds = std::ssize(body->feed_types) - std::ssize(bound.captures);
  if (seeds < 0 || seeds > op.num_outputs() ||
      body->result_types().size() != bound.results.size()) {
    throw misfit("has other numbers of arguments or results than the node says");
  }
  std::vector<bool> is_read(body->feed_types.size());
  for (const Node* node : body->graph.nodes()) {
    if (FeedIndex(*node) >= 0) is_read[FeedIndex(*node)] = true;
  }
  std::vector<Operand> arguments;
  for (int i = 0; i < seeds; ++i) arguments.emplace_back(SeedFor(op, i, is_read[i]));
  for (const int64_t input : bound.captures) {
    arguments.emplace_back(op.input(static_cast<int>(input)));
  }
  const Node* call = op.builder().AddNode("StatefulPartitionedCall", arguments,
                                          {{"f", bound.function}, {"Tout", body->result_types()}});
  OrThrow(CheckSignature(bound.function.name, *body, call->info()->input_types,
                         call->info()->output_types));

  Gradients gradients(op.num_inputs());
  for (int i = 0; i < call->num_outputs(); ++i) {
    const int input = static_cast<int>(bound.results[i]);
    const Value values(&op.builder(), call->output(i));
    gradients[input] = values;
    if (i + 2 < call->num_outputs() && bound.results[i + 2] == input) {
      gradients[input] = Gradient::Rows(values, values.sibling(i + 1),
                                        Op("GatherV2", {values.sibling(i + 2), 0, 0}));
      i += 2;
    }
    const DataType wanted = op.input(input).dtype();
    if (op.wants(input) && wanted != DT_RESOURCE && values.dtype() != wanted) {
      throw misfit("gives ", values.dtype(), " for input ", input, ", which is ", wanted);
    }
  }
  return gradients;
}

}  // namespace

std::optional<Gradients> CustomGradientsOf(const ForwardOp& op, const Sweep& sweep) {
  const Node& node = op.node();
  if (const auto bound = BoundGradient::Of(node)) return CallBoundGradient(op, *bound);
  if (sweep.ignores_missing_gradients || EqualsOrdinaryGradient(op.builder().graph(), node)) {
    return std::nullopt;
  }
  const std::string_view type = GradientTypeOf(node);
  const bool is_saved =
      node.functions() != nullptr && node.functions()->saved_gradients().contains(type);
  throw BuildError(errors::Unimplemented(
      "it names the custom gradient '", type, "', which ",
      is_saved
          ? "does not fit the node, has an unknown op, or captures what the graph cannot give it"
          : "the file does not hold",
      ". Use the SavedModel that has it or, to take the gradient of what the graph computes, give "
      "--ignore-missing-gradients or set GRAPHRUN_IGNORE_MISSING_GRADIENTS=1"));
}

}  // namespace graphrun
