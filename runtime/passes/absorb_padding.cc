#include <cmath>
#include <optional>

#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

using Integers = std::vector<int64_t>;

// The elements of a constant of this shape, unless one is negative or beyond any image.
std::optional<Integers> SmallIntegers(Output tensor, const TensorShape& shape) {
  constexpr int64_t kLimit = 1 << 20;
  const Constant* constant = UnconditionalConstant(tensor);
  if (constant == nullptr || constant->shape() != shape) return std::nullopt;
  const StatusOr<Tensor> value = constant->Load();
  if (!value.ok()) return std::nullopt;
  const Dims values = IntegerValues(*value);
  if (absl::c_any_of(values, [](int64_t v) { return v < 0 || v > kLimit; })) return std::nullopt;
  return Integers(values.begin(), values.end());
}

bool IsUnpaddedConvolution(const Node& node) {
  return (node.op() == "Conv2D" || node.op() == "DepthwiseConv2dNative") &&
         node.output(0).dtype() == DT_FLOAT && IsChannelsLast(node) &&
         node.attrs().at("padding").s() == "VALID" &&
         node.attrs().at("explicit_paddings").size() == 0;
}

// A kernel may skip the taps in its own padding, which is the same as zeros for finite weights
// only.
bool HasFiniteWeights(const Node& convolution) {
  const Constant* constant = UnconditionalConstant(convolution.input(1));
  if (constant == nullptr) return false;
  const StatusOr<Tensor> weights = constant->LoadOnce();
  return weights.ok() &&
         absl::c_all_of(weights->values<float>(), [](float w) { return std::isfinite(w); });
}

bool AreOnes(const AttrValue& list) {
  return absl::c_all_of(list.ints(), [](int64_t value) { return value == 1; });
}

// Makes `replaced` a convolution like `model`, of `input`, with this padding and these attrs.
Status ReplaceByPadded(Graph* graph, const Node* replaced, const Node& model, Output input,
                       const Integers& padding, AttrMap attrs) {
  attrs.Set("padding", "EXPLICIT");
  attrs.Set("explicit_paddings", padding);
  TF_ASSIGN_OR_RETURN(NodeInfoPtr info, MakeNodeInfo(replaced->name(), *model.info()->registration,
                                                     std::move(attrs)));
  graph->ReplaceNode(replaced, std::move(info), {input, model.input(1)});
  return OkStatus();
}

Status AbsorbPad(Graph* graph, const Node* convolution) {
  const Node& pad = *convolution->input(0).node;
  if (pad.op() != "Pad") return OkStatus();
  const std::optional<Integers> padding = SmallIntegers(pad.input(1), {4, 2});
  if (!padding || (*padding)[0] + (*padding)[1] + (*padding)[6] + (*padding)[7] > 0 ||
      !HasFiniteWeights(*convolution)) {
    return OkStatus();
  }
  return ReplaceByPadded(graph, convolution, *convolution, pad.input(0), *padding,
                         convolution->attrs());
}

// BatchToSpaceND(convolution(SpaceToBatchND(x))) is how TensorFlow writes a dilated convolution.
Status AbsorbBlocks(Graph* graph, const Node* to_space, const GraphShapes& shapes) {
  const Node& convolution = *to_space->input(0).node;
  if (!IsUnpaddedConvolution(convolution) || !AreOnes(convolution.attrs().at("strides")) ||
      !AreOnes(convolution.attrs().at("dilations"))) {
    return OkStatus();
  }
  const Node& to_batch = *convolution.input(0).node;
  // With known shapes, none of the three can fail.
  if (to_batch.op() != "SpaceToBatchND" || !shapes.Of(to_batch.input(0)).IsFullyDefined() ||
      shapes.Of(to_space->output(0)).num_elements() <= 0) {
    return OkStatus();
  }
  const std::optional<Integers> block = SmallIntegers(to_batch.input(1), {2});
  const std::optional<Integers> added = SmallIntegers(to_batch.input(2), {2, 2});
  const std::optional<Integers> cropped = SmallIntegers(to_space->input(2), {2, 2});
  if (!block || !added || !cropped || block != SmallIntegers(to_space->input(1), {2})) {
    return OkStatus();
  }
  Integers padding(8);
  for (int i = 0; i < 4; ++i) padding[i + 2] = (*added)[i] - (*cropped)[i];
  if (*absl::c_min_element(padding) < 0 || !HasFiniteWeights(convolution)) return OkStatus();
  AttrMap attrs = convolution.attrs();
  attrs.Set("dilations", Integers{1, (*block)[0], (*block)[1], 1});
  return ReplaceByPadded(graph, to_space, convolution, to_batch.input(0), padding,
                         std::move(attrs));
}

}  // namespace

Status AbsorbPadding(CallGraph* call) {
  Graph& graph = call->graph;
  const std::vector<bool> free = FindFreeNodes(graph);
  std::optional<GraphShapes> shapes;
  for (const Node* node : graph.nodes()) {
    if (!free[node->id()]) continue;
    if (IsUnpaddedConvolution(*node)) {
      TF_RETURN_IF_ERROR(AbsorbPad(&graph, node));
    } else if (node->op() == "BatchToSpaceND") {
      if (!shapes) shapes = InferCertainShapes(graph);
      TF_RETURN_IF_ERROR(AbsorbBlocks(&graph, node, *shapes));
    }
  }
  call->Prune();
  return OkStatus();
}

}  // namespace graphrun
