#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// Whether `shape` is sure to stay as it is when it is broadcast against `other`.
bool Absorbs(const PartialTensorShape& shape, const PartialTensorShape& other) {
  if (other.dims() == 0) return true;
  if (shape.unknown_rank() || other.unknown_rank() || other.dims() > shape.dims()) return false;
  for (int i = 1; i <= other.dims(); ++i) {
    const int64_t size = shape.dim_size(shape.dims() - i);
    if (other.dim_size(other.dims() - i) != 1 && (size == 1 || size == kUnknownDim)) return false;
  }
  return true;
}

}  // namespace

Value SumLike(Value gradient, Value x) {
  if (Absorbs(x.shape(), gradient.shape())) return gradient;
  const Value axes = Op("BroadcastGradientArgs", {Shape(x), Shape(gradient)});
  return ReshapeLike(Op("Sum", {gradient, axes}), x);
}

Value Unbroadcast(const ForwardOp& op, int input, Value gradient) {
  const Value x = op.input(input);
  for (int i = 0; i < op.num_inputs(); ++i) {
    if (i != input && !Absorbs(x.shape(), op.input(i).shape())) return SumLike(gradient, x);
  }
  return gradient;
}

Value ReshapeLike(Value value, Value x) {
  const PartialTensorShape shape = x.shape();
  const bool fits = x.dtype() != DT_RESOURCE && shape.IsFullyDefined() && shape == value.shape();
  return fits ? value : Op("Reshape", {value, Shape(x)});
}

Value SumAll(Value x) { return Op("Sum", {x, Axes(x)}); }

Value Axes(Value x) { return Op("Range", {0, Rank(x), 1}); }

Value SizeAlong(Value x, int axis) {
  const Value shape = Shape(x);
  return Op("StridedSlice", {shape, Ints{axis}, Ints{axis + 1}, Ints{1}},
            {{"shrink_axis_mask", 1}});
}

Value RowShape(Value x) { return Op("Slice", {Shape(x), Ints{1}, Ints{-1}}); }

Value SumOverCopies(Value gradient, Value x, absl::FunctionRef<Value(Value)> move) {
  const Value shape = Shape(x);
  const Value count = Op("Prod", {shape, 0});
  const Value origins = move(Op("Reshape", {Op("Range", {0, count, 1}), shape}));
  return Op("Reshape", {Op("UnsortedSegmentSum", {gradient, origins, count}), shape});
}

Value WithoutOverwritten(Value rows, Value indices) {
  const Value distinct = Op("Unique", {indices});
  const Value place = distinct.sibling(1);
  const Value turn = Op("Range", {0, Op("Size", {indices}), 1});
  const Value last_turn = Op("UnsortedSegmentMax", {turn, place, Op("Size", {distinct})});
  return Op("Select",
            {Op("Equal", {Op("GatherV2", {last_turn, place, 0}), turn}), rows, ZerosLike(rows)});
}

void RefuseIfWanted(const ForwardOp& op, int input) {
  if (!op.wants(input)) return;
  throw BuildError(errors::Unimplemented(
      "there is no gradient for its input ", input, ", '", op.input(input).output().name(),
      "'; to treat that as a constant, put it through StopGradient"));
}

bool RegisterGradients(std::initializer_list<std::string_view> ops,
                       const GradientFunction& function) {
  for (const std::string_view op : ops) RegisterGradient(op, function);
  return true;
}

}  // namespace graphrun::build
