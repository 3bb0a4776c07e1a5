#include "runtime/training/loss.h"

#include "runtime/inspect/graph_view.h"

namespace graphrun {
namespace {

using build::Ints;
using build::Op;
using build::Value;

// Not StopGradient and its kin, behind which a loss must not reach.
bool PassesGradientOn(const Node& node) {
  return node.op() == "Identity" || node.op() == "IdentityN" || HasTrait<trait::Reshapes>(node);
}

// The tensor that `output` hands on, perhaps in another shape.
Value Origin(Value output) {
  Output tensor = output.output();
  while (PassesGradientOn(*tensor.node)) {
    tensor = tensor.node->input(tensor.index);
  }
  return {&output.builder(), tensor};
}

bool IsMadeBy(Value x, std::string_view op) { return x.output().node->op() == op; }

Value Argument(Value x) { return {&x.builder(), x.output().node->input(0)}; }

// -1 where that is not known.
int64_t Columns(Value x) { return x.rank() < 1 ? -1 : x.shape().dim_size(x.rank() - 1); }

bool IsSingleColumn(Value x) { return x.rank() == 0 || x.rank() == 1 || Columns(x) == 1; }

Value AddLabels(Value output, DataType dtype, const PartialTensorShape& shape) {
  build::Builder& builder = output.builder();
  builder.set_scope("");
  const Node* node =
      builder.AddNode("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}}, {}, "labels");
  builder.set_scope("loss");
  return {&builder, node->output(0)};
}

// A label for each element. A single column takes both [N] and [N,1].
Value AddLabelsLike(Value output) {
  return AddLabels(output, output.dtype(),
                   IsSingleColumn(output) ? PartialTensorShape() : output.shape());
}

// Too few labels must be an error, and not be broadcast.
Value ShapedLike(Value labels, Value like) { return Op("Reshape", {labels, Shape(like)}); }

AddedLoss SquaredErrors(Value output) {
  const Value labels = AddLabelsLike(output);
  return {Op("Square", {output - ShapedLike(labels, output)}), labels};
}

AddedLoss BinaryCrossEntropies(Value output, Value logits) {
  const Value labels = AddLabelsLike(output);
  return {Op("Softplus", {logits}) - logits * ShapedLike(labels, logits), labels};
}

// With a column for each class.
Value AsMatrix(Value logits) {
  if (logits.rank() == 2) return logits;
  const Value classes = Op("GatherV2", {Shape(logits), Op("Sub", {Rank(logits), 1}), 0});
  return Op("Reshape", {logits, Op("Pack", {-1, classes})});
}

AddedLoss OneHotCrossEntropies(Value output, Value logits) {
  const Value labels = AddLabelsLike(output);
  const Value matrix = AsMatrix(logits);
  return {Op("SoftmaxCrossEntropyWithLogits", {matrix, ShapedLike(labels, matrix)}), labels};
}

AddedLoss CrossEntropies(Value output, Value logits) {
  const PartialTensorShape whole = output.shape();
  PartialTensorShape shape;
  if (whole.dims() > 0) shape = PartialTensorShape(whole.dim_sizes().first(whole.dims() - 1));
  const Value labels = AddLabels(output, DT_INT64, shape);
  const Value flat = Op("Reshape", {labels, Ints{-1}});
  return {Op("SparseSoftmaxCrossEntropyWithLogits", {AsMatrix(logits), flat}), labels};
}

// One for each label.
AddedLoss Losses(Value output, LossKind kind) {
  if (kind == LossKind::kSquaredError) return SquaredErrors(output);
  const Value origin = Origin(output);
  if (IsMadeBy(origin, "Sigmoid")) return BinaryCrossEntropies(output, Argument(origin));
  const bool is_softmax = IsMadeBy(origin, "Softmax");
  if (!is_softmax && IsSingleColumn(output)) return BinaryCrossEntropies(output, output);
  const Value logits = is_softmax ? Argument(origin) : output;
  return kind == LossKind::kCrossEntropy ? CrossEntropies(output, logits)
                                         : OneHotCrossEntropies(output, logits);
}

}  // namespace

bool IsProbability(Value output) {
  return HasTrait<trait::GivesProbabilities>(*Origin(output).output().node);
}

AddedLoss AddLoss(Value output, LossKind kind) {
  const auto [losses, labels] = Losses(output, kind);
  const Value flat = Op("Reshape", {losses, Ints{-1}});
  const Value axis = output.builder().Scalar(0, DT_INT32);
  output.builder().set_scope("");
  const Node* mean = output.builder().AddNode("Mean", {flat, axis}, {}, {}, "loss");
  return {{&output.builder(), mean->output(0)}, labels};
}

}  // namespace graphrun
