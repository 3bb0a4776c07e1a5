// The gradients of the cross entropies. Their second output is softmax(logits) - labels, which is
// the gradient of the loss where the labels sum to 1.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Value LossGradientColumn(const ForwardOp& op) { return Op("ExpandDims", {op.grad(0), -1}); }

Value ForLogits(const ForwardOp& op, Value logits) {
  const Value through_loss = LossGradientColumn(op) * op.output(1);
  if (!op.incoming(1)) return through_loss;
  const Value softmax = Op("Softmax", {logits});
  const Value mean = Op("Sum", {op.grad(1) * softmax, -1}, {{"keep_dims", true}});
  return through_loss + (op.grad(1) - mean) * softmax;
}

REGISTER_GRADIENT("SparseSoftmaxCrossEntropyWithLogits",
                  [](const ForwardOp& op) -> Gradients { return {ForLogits(op, op.input(0))}; });

REGISTER_GRADIENT("SoftmaxCrossEntropyWithLogits", [](const ForwardOp& op) -> Gradients {
  const Value logits = Op("BroadcastTo", {op.input(0), Shape(op.output(1))});
  Value for_labels = LossGradientColumn(op) * -Op("LogSoftmax", {logits});
  // TensorFlow leaves out this term, and so gets mixed second derivatives wrong.
  if (op.incoming(1)) for_labels = for_labels - op.grad(1);
  // TensorFlow leaves out this one too, which is zero for labels that sum to 1.
  const Value labels = Op("BroadcastTo", {op.input(1), Shape(op.output(1))});
  const Value excess = Op("Sum", {labels, -1}, {{"keep_dims", true}}) - 1;
  const Value for_logits =
      ForLogits(op, logits) + LossGradientColumn(op) * excess * (op.output(1) + labels);
  return {Unbroadcast(op, 0, for_logits), Unbroadcast(op, 1, for_labels)};
});

// Its second output is the gradient of its first.
REGISTER_GRADIENTS({"CTCLoss", "CTCLossV2"}, [](const ForwardOp& op) -> Gradients {
  constexpr const char* kLimit = "CTCLoss has no second derivative";
  if (op.incoming(1)) throw BuildError(errors::Unimplemented(kLimit));
  return {LossGradientColumn(op) * Op("PreventGradient", {op.output(1)}, {{"message", kLimit}})};
});

}  // namespace
}  // namespace graphrun::build
