// The ops that size cuDNN's vector of weights, put it together and take it apart.
#include "ops/nn/cudnn_layout.h"
#include "runtime/graph/function_of.h"
#include "runtime/graph/lowering.h"

namespace graphrun::build {
namespace {

// A Fill without elements, which refuses negative sizes, and a Shape that refuses large ones.
Value CheckedSizes(Value sizes, DataType dtype) {
  const Value no_rows = Op("Pack", {Like(0, sizes)});
  const Value empty = Op("Fill", {Op("ConcatV2", {no_rows, sizes, 0}), Tensor::Scalar(false)});
  return Op("Slice", {Shape(empty, dtype), Ints{1}, Ints{-1}});
}

// Of the first three inputs: num_layers, num_units and input_size.
CudnnLayout LayoutOfInputs(Lowering& node) {
  const Values given = {node.input(0), node.input(1), node.input(2)};
  Value sizes;
  {
    const ScopedNames check(given[0], "sizes_must_be_positive_scalars");
    const Value packed = Cast(Op("Pack", {given.begin(), given.end()}), DT_INT64);
    sizes = Op("Unpack", {CheckedSizes(packed - 1, DT_INT64) + 1}, {{"num", 3}});
  }
  return {CudnnNetwork(node.attrs()), sizes, sizes.sibling(1), sizes.sibling(2)};
}

// The shapes of the canonical weights and then the biases, in the order in which they lie.
Values CanonicalShapes(const Lowering& node, const CudnnLayout& layout) {
  constexpr int64_t kMaxLayers = 128;
  const CudnnNetwork network(node.attrs());
  const bool has_one_count = node.attrs().Find("num_params") != nullptr;
  const int64_t weights = node.attr(has_one_count ? "num_params" : "num_params_weights").i();
  const int64_t biases = node.attr(has_one_count ? "num_params" : "num_params_biases").i();
  const int64_t biases_each = int64_t{2} * network.gates * network.directions;
  const int64_t weights_each = biases_each + (network.projection > 0 ? network.directions : 0);
  const int64_t layers = biases / biases_each;
  if (layers > kMaxLayers || biases != layers * biases_each || weights != layers * weights_each) {
    throw BuildError(errors::InvalidArgument("it needs ", weights_each, " weights and ",
                                             biases_each, " biases for each of up to ", kMaxLayers,
                                             " layers, found ", weights, " and ", biases));
  }
  const auto matrix = [&layout](Value width) { return Op("Pack", {layout.units(), width}); };
  const Value for_first_input = matrix(layout.InputWidth(/*is_first_layer=*/true));
  const Value for_later_input = matrix(layout.InputWidth(/*is_first_layer=*/false));
  const Value for_state = matrix(layout.state_size());
  const Value projection = Op("Pack", {layout.state_size(), layout.units()});
  Values shapes;
  for (int64_t i = 0; i < layers * network.directions; ++i) {
    shapes.insert(shapes.end(), network.gates,
                  i < network.directions ? for_first_input : for_later_input);
    shapes.insert(shapes.end(), network.gates, for_state);
    if (network.projection > 0) shapes.push_back(projection);
  }
  shapes.insert(shapes.end(), biases, Op("Pack", {layout.units()}));
  return shapes;
}

Values LowerParamsSize(Lowering& node) {
  const Value size = Op("Pack", {LayoutOfInputs(node).size()});
  const ScopedNames check(size, "size_must_fit_its_dtype");
  return {CheckedSizes(size, node.attr("S").type())};
}

Values LowerCanonicalToParams(Lowering& node) {
  const CudnnLayout layout = LayoutOfInputs(node);
  std::vector<Operand> parts;
  for (const Value shape : CanonicalShapes(node, layout)) {
    const Value part = node.input(3 + static_cast<int>(parts.size()));
    const ScopedNames check(part, StrCat("part_", parts.size(), "_must_fit_the_network"));
    parts.emplace_back(Op("Reshape", {part, Op("Prod", {shape, 0}, {{"keep_dims", true}})}));
  }
  parts.emplace_back(0);
  return {CheckedParams(Op("ConcatV2", parts), layout)};
}

Values LowerParamsToCanonical(Lowering& node) {
  const CudnnLayout layout = LayoutOfInputs(node);
  const Values shapes = CanonicalShapes(node, layout);
  std::vector<Operand> sizes;
  for (const Value shape : shapes) sizes.emplace_back(Op("Prod", {shape, 0}));
  const Value first = Op("SplitV", {CheckedParams(node.input(3), layout), Op("Pack", sizes), 0},
                         {{"num_split", std::ssize(shapes)}});
  Values parts;
  for (int i = 0; i < std::ssize(shapes); ++i) {
    parts.push_back(Op("Reshape", {first.sibling(i), shapes[i]}));
  }
  return parts;
}

void TakesNetworkSizes(OpDefBuilder& op) {
  op.Input("num_layers: int32")
      .Input("num_units: int32")
      .Input("input_size: int32")
      .Attr("T: {bfloat16, half, float, double}");
}

void CountsAllParts(OpDefBuilder& op) { op.Attr("num_params: int >= 1").Apply(CudnnAttrs); }

void CountsEachKindOfPart(OpDefBuilder& op) {
  op.Attr("num_params_weights: int >= 1")
      .Attr("num_params_biases: int >= 1")
      .Apply(CudnnAttrs)
      .Attr("num_proj: int = 0");
}

REGISTER_OP("CudnnRNNParamsSize")
    .Apply(TakesNetworkSizes)
    .Output("params_size: S")
    .Attr("S: {int32, int64}")
    .Apply(CudnnAttrs)
    .Attr("num_proj: int = 0")
    .Trait(LoweredBy<LowerParamsSize>());

REGISTER_OP("CudnnRNNCanonicalToParams")
    .Apply(TakesNetworkSizes)
    .Input("weights: num_params * T")
    .Input("biases: num_params * T")
    .Output("params: T")
    .Apply(CountsAllParts)
    .Trait(LoweredBy<LowerCanonicalToParams>());

REGISTER_OP("CudnnRNNCanonicalToParamsV2")
    .Apply(TakesNetworkSizes)
    .Input("weights: num_params_weights * T")
    .Input("biases: num_params_biases * T")
    .Output("params: T")
    .Apply(CountsEachKindOfPart)
    .Trait(LoweredBy<LowerCanonicalToParams>());

REGISTER_OP("CudnnRNNParamsToCanonical")
    .Apply(TakesNetworkSizes)
    .Input("params: T")
    .Output("weights: num_params * T")
    .Output("biases: num_params * T")
    .Apply(CountsAllParts)
    .Trait(LoweredBy<LowerParamsToCanonical>());

REGISTER_OP("CudnnRNNParamsToCanonicalV2")
    .Apply(TakesNetworkSizes)
    .Input("params: T")
    .Output("weights: num_params_weights * T")
    .Output("biases: num_params_biases * T")
    .Apply(CountsEachKindOfPart)
    .Trait(LoweredBy<LowerParamsToCanonical>());

}  // namespace
}  // namespace graphrun::build
