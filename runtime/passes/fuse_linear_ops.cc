#include <cmath>
#include <optional>

#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// One value for each output channel.
using Channels = std::vector<float>;

bool AreFinite(const Channels& values) {
  return absl::c_all_of(values, [](float value) { return std::isfinite(value); });
}

bool IsSum(const Node& node) { return node.op() == "Add" || node.op() == "AddV2"; }

// The input of a binary node that is not `tensor`.
Output OtherInput(const Node& node, Output tensor) {
  return node.input(0) == tensor ? node.input(1) : node.input(0);
}

// activation(linear(input) * scale + bias + addend), as far as it has been matched.
struct Fusion {
  const Node* head = nullptr;  // The convolution or product.
  const Node* tail = nullptr;  // The last node taken in.
  int rank = 0;                // The least that the result can have.
  Channels scale;
  Channels bias;
  std::optional<Output> addend;
  std::string activation = "None";
  float alpha = 0;

  Output result() const { return tail->output(0); }
};

std::optional<Fusion> StartFusion(const Node& node) {
  const bool is_batched = node.op() == "BatchMatMulV2";
  const bool is_product = is_batched || node.op() == "MatMul";
  const auto transposes = [&](const char* plain, const char* batched) {
    return node.attrs().at(is_batched ? batched : plain).b();
  };
  const bool is_depthwise = node.op() == "DepthwiseConv2dNative";
  if (!is_product && !is_depthwise && node.op() != "Conv2D") return std::nullopt;
  if (is_product ? transposes("transpose_a", "adj_x") : !IsChannelsLast(node)) return std::nullopt;

  const int rank = is_product ? 2 : 4;
  const Constant* weights = UnconditionalConstant(node.input(1));
  if (weights == nullptr || weights->dtype() != DT_FLOAT || weights->shape().dims() != rank ||
      weights->shape().num_elements() == 0 || node.input(0).dtype() != DT_FLOAT) {
    return std::nullopt;
  }
  const DimsView sizes = weights->shape().dim_sizes();
  int64_t channels = sizes.back();
  if (is_depthwise) channels *= sizes[2];
  if (is_product && transposes("transpose_b", "adj_y")) channels = sizes.front();
  return Fusion{&node, &node, rank, Channels(channels, 1), Channels(channels, 0)};
}

// The values of a constant that varies along the channels only, and that does not enlarge the
// result by broadcasting. With `exact` it must be a vector of one value a channel.
std::optional<Channels> PerChannel(Output tensor, const Fusion& fusion, bool exact) {
  const Constant* constant = UnconditionalConstant(tensor);
  if (constant == nullptr || constant->dtype() != DT_FLOAT) return std::nullopt;
  const TensorShape& shape = constant->shape();
  const int64_t channels = std::ssize(fusion.scale);
  const bool fits = shape.num_elements() == 1 ||
                    (shape.num_elements() == channels && shape.dim_sizes().back() == channels);
  if (exact ? shape != TensorShape({channels}) : !fits || shape.dims() > fusion.rank) {
    return std::nullopt;
  }
  const StatusOr<Tensor> value = constant->Load();
  if (!value.ok()) return std::nullopt;
  const absl::Span<const float> values = value->values<float>();
  return values.size() == 1 ? Channels(channels, values[0])
                            : Channels(values.begin(), values.end());
}

// x * scale + shift
struct Affine {
  Channels scale;
  Channels shift;
};

std::optional<Affine> MatchBatchNorm(const Node& node, const Fusion& fusion) {
  if (node.attrs().at("is_training").b() || fusion.rank != 4) return std::nullopt;
  const std::optional<Channels> gamma = PerChannel(node.input(1), fusion, /*exact=*/true);
  const std::optional<Channels> beta = PerChannel(node.input(2), fusion, /*exact=*/true);
  const std::optional<Channels> mean = PerChannel(node.input(3), fusion, /*exact=*/true);
  const std::optional<Channels> variance = PerChannel(node.input(4), fusion, /*exact=*/true);
  if (!gamma || !beta || !mean || !variance) return std::nullopt;
  const float epsilon = node.attrs().at("epsilon").f();
  Affine affine;
  for (size_t i = 0; i < gamma->size(); ++i) {
    affine.scale.push_back((*gamma)[i] / std::sqrt((*variance)[i] + epsilon));
    affine.shift.push_back((*beta)[i] - (*mean)[i] * affine.scale[i]);
  }
  return affine;
}

std::optional<Affine> MatchAffine(const Node& node, const Fusion& fusion) {
  const std::string& op = node.op();
  const bool is_first_input = node.input(0) == fusion.result();
  if (op == "FusedBatchNorm" || op == "FusedBatchNormV2" || op == "FusedBatchNormV3") {
    return is_first_input && IsChannelsLast(node) ? MatchBatchNorm(node, fusion) : std::nullopt;
  }
  const bool is_bias = (op == "BiasAdd" || op == "BiasAddV1") && IsChannelsLast(node);
  const bool commutes = IsSum(node) || op == "Mul";
  if (!commutes && !(is_first_input && (is_bias || op == "Sub"))) return std::nullopt;

  std::optional<Channels> operand = PerChannel(OtherInput(node, fusion.result()), fusion, is_bias);
  if (!operand) return std::nullopt;
  if (op == "Mul") return Affine{*operand, Channels(operand->size(), 0)};
  if (op == "Sub") absl::c_transform(*operand, operand->begin(), std::negate());
  return Affine{Channels(operand->size(), 1), *operand};
}

class Fuser {
 public:
  Fuser(Graph* graph, const GraphShapes& shapes)
      : graph_(graph),
        shapes_(shapes),
        free_(FindFreeNodes(*graph)),
        consumers_(FindConsumers(*graph)),
        can_join_(graph->num_nodes()) {
    for (const Node* node : graph->nodes()) {
      can_join_[node->id()] = node->is_pure() && node->control_inputs().empty();
      for (const Output input : node->inputs()) {
        if (input.index > 0) can_join_[input.node->id()] = false;
      }
    }
  }

  Status Run() {
    for (const Node* node : graph_->nodes()) {
      std::optional<Fusion> fusion = StartFusion(*node);
      if (!fusion) continue;
      while (TakeAffine(&*fusion)) {
      }
      TakeResidual(&*fusion);
      if (!TakeActivation(&*fusion)) TakeSwish(&*fusion);
      TF_RETURN_IF_ERROR(Apply(*fusion));
    }
    return OkStatus();
  }

 private:
  // The consumers of `node` if it has exactly `count` and may be fused into them. Otherwise none.
  absl::Span<const Node* const> FusibleReaders(const Node& node, size_t count) const {
    const std::vector<const Node*>& consumers = consumers_[node.id()].readers;
    const auto can_fuse = [&](const Node* consumer) {
      return can_join_[consumer->id()] && consumer->requested_device() == node.requested_device();
    };
    if (consumers_[node.id()].is_waited_for || consumers.size() != count) return {};
    if (!absl::c_all_of(consumers, can_fuse)) return {};
    return consumers;
  }

  const Node* SoleConsumer(const Node& node) const {
    const absl::Span<const Node* const> consumers = FusibleReaders(node, 1);
    return consumers.empty() ? nullptr : consumers.front();
  }

  void Take(const Node* node, Fusion* fusion) {
    fusion->tail = node;
    can_join_[node->id()] = false;
  }

  bool TakeAffine(Fusion* fusion) {
    const Node* next = SoleConsumer(*fusion->tail);
    if (next == nullptr) return false;
    std::optional<Affine> affine = MatchAffine(*next, *fusion);
    if (!affine) return false;
    for (size_t i = 0; i < fusion->scale.size(); ++i) {
      affine->shift[i] += fusion->bias[i] * affine->scale[i];
      affine->scale[i] *= fusion->scale[i];
    }
    // Multiplication distributes over finite numbers only.
    if (!AreFinite(affine->scale) || !AreFinite(affine->shift)) return false;
    fusion->scale = std::move(affine->scale);
    fusion->bias = std::move(affine->shift);
    Take(next, fusion);
    return true;
  }

  void TakeResidual(Fusion* fusion) {
    const Node* next = SoleConsumer(*fusion->tail);
    // The head will wait for the addend, which must not let a variable change under it.
    if (next == nullptr || !IsSum(*next) || !free_[next->id()]) return;
    const Output addend = OtherInput(*next, fusion->result());
    const PartialTensorShape shape = shapes_.Of(fusion->result());
    if (!shape.IsFullyDefined() || shape != shapes_.Of(addend)) return;
    fusion->addend = addend;
    Take(next, fusion);
  }

  bool TakeActivation(Fusion* fusion) {
    constexpr std::string_view kActivations[] = {"Relu", "Relu6", "LeakyRelu",
                                                 "Elu",  "Tanh",  "Sigmoid"};
    const Node* next = SoleConsumer(*fusion->tail);
    if (next == nullptr || !absl::c_linear_search(kActivations, next->op())) return false;
    fusion->activation = next->op();
    if (next->op() == "LeakyRelu") fusion->alpha = next->attrs().at("alpha").f();
    Take(next, fusion);
    return true;
  }

  // x * Sigmoid(x)
  void TakeSwish(Fusion* fusion) {
    const absl::Span<const Node* const> consumers = FusibleReaders(*fusion->tail, 2);
    if (consumers.empty()) return;
    const Node* sigmoid = consumers[0];
    const Node* product = consumers[1];
    if (sigmoid->op() != "Sigmoid" || product->op() != "Mul" || SoleConsumer(*sigmoid) != product) {
      return;
    }
    fusion->activation = "Swish";
    Take(product, fusion);
  }

  // The tail becomes the fused node, which keeps its consumers and the order of the nodes. It takes
  // the head's name, since that is where an error could arise.
  Status Apply(const Fusion& fusion) {
    const Node& head = *fusion.head;
    AttrMap attrs = head.attrs();
    attrs.Set("weights", *head.input(1).node->constant());
    attrs.Set("scale", fusion.scale);
    attrs.Set("bias", fusion.bias);
    attrs.Set("activation", fusion.activation);
    attrs.Set("alpha", fusion.alpha);
    std::vector<Output> inputs = {head.input(0)};
    if (fusion.addend) inputs.push_back(*fusion.addend);
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(head.name(), StrCat("_Fused", head.op()), attrs,
                                              DataTypeVector(inputs.size(), DT_FLOAT)));
    graph_->SetControlInputs(fusion.tail, head.control_inputs());
    graph_->ReplaceNode(fusion.tail, std::move(info), std::move(inputs));
    return OkStatus();
  }

  Graph* graph_;
  const GraphShapes& shapes_;
  std::vector<bool> free_;
  // By node id.
  std::vector<Consumers> consumers_;
  // It is in no fusion yet, waits for nothing, and only its first output is in use.
  std::vector<bool> can_join_;
};

}  // namespace

Status FuseLinearOps(CallGraph* call, const GraphShapes& shapes) {
  return Fuser(&call->graph, shapes).Run();
}

}  // namespace graphrun
