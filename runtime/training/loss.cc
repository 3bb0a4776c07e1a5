#include "runtime/training/loss.h"

#include "runtime/inspect/graph_view.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

using build::Ints;
using build::Op;
using build::Value;

// Not StopGradient and its kin, behind which a loss must not reach.
bool PassesGradientOn(const Node& node) {
  if (node.op() == "Cast") return DataTypeIsFloating(BaseType(node.input(0).dtype()));
  return node.op() == "Identity" || node.op() == "IdentityN" || node.op() == "EnsureShape" ||
         HasTrait<trait::Reshapes>(node);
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

Value Argument(Value x, int index = 0) { return {&x.builder(), x.output().node->input(index)}; }

bool IsScalarOne(Value x) {
  const Constant* constant = Origin(x).output().node->constant();
  if (constant == nullptr || constant->shape().num_elements() != 1) return false;
  const StatusOr<Tensor> value = constant->Load();
  return value.ok() && HoldsNumbers(value->dtype()) && GetNumber(*value, 0) == Number(1);
}

// The x of Sigmoid(x), or of 1 / (1 + exp(-x)) as JAX spells it out. None for anything else.
Value LogitsOfSigmoid(Value y) {
  if (IsMadeBy(y, "Sigmoid")) return Argument(y);
  if (!IsMadeBy(y, "RealDiv") || !IsScalarOne(Argument(y))) return {};
  const Value sum = Argument(y, 1);
  if (FormulaOfNode(*sum.output().node) != "Add") return {};
  for (const int side : {0, 1}) {
    const Value power = Argument(sum, side);
    if (IsMadeBy(power, "Exp") && IsScalarOne(Argument(sum, 1 - side))) return -Argument(power);
  }
  return {};
}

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

// In these, `loss` and `accuracy` still have an element for each label.

AddedLoss SquaredErrors(Value output) {
  const Value labels = AddLabelsLike(output);
  return {.loss = Op("Square", {output - ShapedLike(labels, output)}),
          .labels = labels,
          .spec = {LabelSpec::Kind::kValue, output.shape()}};
}

AddedLoss BinaryCrossEntropies(Value output, Value logits) {
  const Value labels = AddLabelsLike(output);
  const Value wanted = ShapedLike(labels, logits);
  return {.loss = Op("Softplus", {logits}) - logits * wanted,
          .labels = labels,
          .accuracy = Op("Equal", {Op("Greater", {logits, 0.0}), Op("Greater", {wanted, 0.5})}),
          .spec = {LabelSpec::Kind::kFraction, output.shape(),
                   IsSingleColumn(output) ? 2 : Columns(output)}};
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
  const Value wanted = ShapedLike(labels, matrix);
  return {.loss = Op("SoftmaxCrossEntropyWithLogits", {matrix, wanted}),
          .labels = labels,
          .accuracy = Op("Equal", {Op("ArgMax", {matrix, 1}), Op("ArgMax", {wanted, 1})}),
          .spec = {LabelSpec::Kind::kFraction, output.shape(), Columns(output)}};
}

AddedLoss CrossEntropies(Value output, Value logits) {
  const PartialTensorShape whole = output.shape();
  PartialTensorShape shape;
  if (whole.dims() > 0) shape = PartialTensorShape(whole.dim_sizes().first(whole.dims() - 1));
  const Value labels = AddLabels(output, DT_INT64, shape);
  const Value flat = Op("Reshape", {labels, Ints{-1}});
  const Value matrix = AsMatrix(logits);
  return {.loss = Op("SparseSoftmaxCrossEntropyWithLogits", {matrix, flat}),
          .labels = labels,
          .accuracy = Op("Equal", {Op("ArgMax", {matrix, 1}), flat}),
          .spec = {LabelSpec::Kind::kClass, shape, Columns(output)}};
}

// A probability of 0 must not give an infinite loss. Half cannot hold the usual bound.
Value LogOfProbability(Value p) {
  return Op("Log", {Op("Maximum", {p, p.dtype() == DT_HALF ? 1e-4 : 1e-7})});
}

AddedLoss Losses(Value output, LossKind kind, bool is_probability) {
  if (kind == LossKind::kSquaredError) return SquaredErrors(output);
  output.builder().set_scope("loss");
  const auto by_classes = kind == LossKind::kCrossEntropy ? CrossEntropies : OneHotCrossEntropies;
  const Value origin = Origin(output);
  if (const Value logits = LogitsOfSigmoid(origin)) {
    return BinaryCrossEntropies(output, Cast(logits, output.dtype()));
  }
  if (IsMadeBy(origin, "Softmax"))
    return by_classes(output, Cast(Argument(origin), output.dtype()));
  const bool is_binary = IsSingleColumn(output);
  Value logits = is_probability ? LogOfProbability(output) : output;
  if (is_probability && is_binary) logits = logits - LogOfProbability(1 - output);
  AddedLoss losses = is_binary ? BinaryCrossEntropies(output, logits) : by_classes(output, logits);
  losses.output_is_logits = !is_probability;
  return losses;
}

}  // namespace

bool IsProbability(Value output) {
  return HasTrait<trait::GivesProbabilities>(*Origin(output).output().node);
}

AddedLoss AddLoss(Value output, LossKind kind, bool is_probability) {
  AddedLoss added = Losses(output, kind, is_probability);
  const Value flat = Op("Reshape", {added.loss, Ints{-1}});
  const Value axis = output.builder().Scalar(0, DT_INT32);
  if (added.accuracy) {
    added.accuracy = Op("Mean", {Op("Reshape", {Cast(added.accuracy, DT_FLOAT), Ints{-1}}), axis});
  }
  output.builder().set_scope("");
  const Node* mean = output.builder().AddNode("Mean", {flat, axis}, {}, {}, "loss");
  added.loss = {&output.builder(), mean->output(0)};
  return added;
}

}  // namespace graphrun
