#include "runtime/passes/channel_affine.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

using ChannelValues = std::vector<float>;

// The values of a constant that varies along the channels only, and that does not enlarge the
// result by broadcasting.
std::optional<ChannelValues> PerChannel(Output tensor, const PackedForm& form) {
  const Constant* constant = WeightsOf(tensor);
  if (constant == nullptr || constant->shape().dims() > form.rank) return std::nullopt;
  Dims sizes(form.rank - constant->shape().dims(), 1);
  absl::c_copy(constant->shape().dim_sizes(), std::back_inserter(sizes));
  const DimsView own = DimsView(sizes).last(form.channels.size());
  const auto broadcasts = [](int64_t size, int64_t to) { return size == 1 || size == to; };
  if (TensorShape(own).num_elements() != constant->shape().num_elements() ||
      !absl::c_equal(own, form.channels, broadcasts)) {
    return std::nullopt;
  }
  const StatusOr<Tensor> value = constant->Load();
  if (!value.ok()) return std::nullopt;

  ChannelValues values(value->values<float>().begin(), value->values<float>().end());
  int64_t inner = 1;
  for (int axis = static_cast<int>(own.size()) - 1; axis >= 0; inner *= form.channels[axis--]) {
    if (own[axis] == form.channels[axis]) continue;
    ChannelValues repeated;
    for (auto run = values.begin(); run != values.end(); run += inner) {
      for (int64_t i = 0; i < form.channels[axis]; ++i) {
        repeated.insert(repeated.end(), run, run + inner);
      }
    }
    values = std::move(repeated);
  }
  return values;
}

// The same for an op that takes a vector as long as the last axis, and nothing else.
std::optional<ChannelValues> ChannelVector(const Node& node, int input, const PackedForm& form) {
  const Constant* constant = WeightsOf(node.input(input));
  if (constant == nullptr || form.channels.empty() || form.rank < 2 || !IsChannelsLast(node) ||
      constant->shape() != TensorShape({form.channels.back()})) {
    return std::nullopt;
  }
  return PerChannel(node.input(input), form);
}

std::optional<ChannelAffine> MatchBatchNorm(const Node& node, const PackedForm& form) {
  // The layout's name has a letter for each axis.
  if (node.attrs().at("is_training").b() ||
      form.rank != std::ssize(node.attrs().at("data_format").s())) {
    return std::nullopt;
  }
  const std::optional<ChannelValues> scale = ChannelVector(node, 1, form);
  const std::optional<ChannelValues> offset = ChannelVector(node, 2, form);
  const std::optional<ChannelValues> mean = ChannelVector(node, 3, form);
  const std::optional<ChannelValues> variance = ChannelVector(node, 4, form);
  if (!scale || !offset || !mean || !variance) return std::nullopt;
  const float epsilon = node.attrs().at("epsilon").f();
  ChannelAffine affine(scale->size());
  for (size_t i = 0; i < scale->size(); ++i) {
    affine.scale[i] = (*scale)[i] / std::sqrt((*variance)[i] + epsilon);
    affine.shift[i] = (*offset)[i] - (*mean)[i] * affine.scale[i];
  }
  return affine;
}

}  // namespace

bool ChannelAffine::Scales() const { return absl::c_count(scale, 1) != std::ssize(scale); }

std::optional<ChannelAffine> ChannelAffine::Then(ChannelAffine next) const {
  for (size_t i = 0; i < scale.size(); ++i) {
    next.shift[i] += shift[i] * next.scale[i];
    next.scale[i] *= scale[i];
    if (!std::isfinite(next.scale[i]) || !std::isfinite(next.shift[i])) return std::nullopt;
  }
  return next;
}

std::optional<ChannelAffine> MatchChannelAffine(const Node& node, const PackedForm& form) {
  const bool is_first = node.input(0) == form.nodes.result();
  if (node.trait<trait::NormalizesBatch>() != nullptr) {
    return is_first ? MatchBatchNorm(node, form) : std::nullopt;
  }
  const auto* elementwise = node.trait<trait::Elementwise>();
  if (elementwise == nullptr || node.num_inputs() != 2) return std::nullopt;
  const std::string_view formula = elementwise->formula;
  std::optional<ChannelValues> operand;
  if (formula == "Add" || formula == "Mul" || (formula == "Sub" && is_first)) {
    operand = PerChannel(node.input(is_first ? 1 : 0), form);
  } else if (formula == "BiasAdd" && is_first) {
    operand = ChannelVector(node, 1, form);
  }
  if (!operand) return std::nullopt;
  if (formula == "Sub") absl::c_transform(*operand, operand->begin(), std::negate());
  ChannelAffine affine(operand->size());
  (formula == "Mul" ? affine.scale : affine.shift) = *std::move(operand);
  return affine;
}

}  // namespace graphrun
