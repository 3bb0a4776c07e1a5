#include "runtime/passes/contraction_axes.h"
#include "runtime/passes/packed_forms.h"

namespace graphrun {
namespace {

// With fewer, transposing the other operand would take as long as the product.
constexpr int64_t kMinColumnsForTransposing = 16;

// Where each of `wanted` is among `labels`.
Dims PositionsOfLabels(DimsView wanted, DimsView labels) {
  Dims positions;
  for (const int64_t label : wanted) {
    positions.push_back(absl::c_find(labels, label) - labels.begin());
  }
  return positions;
}

// Takes from the second operand the axes along which it is only repeated for the first.
Constant WithoutBroadcastAxes(const Constant& weights, ContractionAxes* axes) {
  Dims labels;
  Dims sizes;
  for (int axis = 0; axis < weights.shape().dims(); ++axis) {
    const int64_t label = axes->second[axis];
    const int64_t size = weights.shape().dim_size(axis);
    if (label < 0 && size == 1 && HasLabel(axes->first, label)) continue;
    labels.push_back(label);
    sizes.push_back(size);
  }
  axes->second = labels;
  return weights.Reshaped(TensorShape(sizes));
}

}  // namespace

std::optional<PackedForm> MatchPackedContraction(Rewriter* rewriter, const Node& node) {
  std::optional<ContractionAxes> axes = ContractionAxesOf(rewriter, node);
  if (!axes) return std::nullopt;
  const int weights_at = WeightsOf(node.input(1)) != nullptr ? 1 : 0;
  if (WeightsOf(node.input(weights_at)) == nullptr) return std::nullopt;
  if (weights_at == 0) std::swap(axes->first, axes->second);
  const Constant weights = WithoutBroadcastAxes(*WeightsOf(node.input(weights_at)), &*axes);

  // The input is read as [rows..., depth...], and the weights as [depth..., columns...].
  Dims rows;
  Dims depth;
  Dims columns;
  for (const int64_t label : axes->output) {
    const bool is_row = HasLabel(axes->first, label);
    if (is_row && (HasLabel(axes->second, label) || !columns.empty())) return std::nullopt;
    (is_row ? rows : columns).push_back(label);
  }
  for (const int64_t label : axes->first) {
    if (!HasLabel(axes->output, label)) depth.push_back(label);
  }
  const Dims channels =
      Permuted(weights.shape().dim_sizes(), PositionsOfLabels(columns, axes->second));
  rows.insert(rows.end(), depth.begin(), depth.end());
  columns.insert(columns.begin(), depth.begin(), depth.end());
  const Dims input_order = PositionsOfLabels(rows, axes->first);
  if (!MovesNoAxis(input_order) &&
      (axes->is_open || TensorShape(channels).num_elements() < kMinColumnsForTransposing)) {
    return std::nullopt;
  }
  return PackedForm{.op = "_PackedContraction",
                    .attrs = {{"weights", weights},
                              {"weight_order", ListAttr(PositionsOfLabels(columns, axes->second))},
                              {"input_order", ListAttr(input_order)},
                              {"summed_axes", static_cast<int>(depth.size())},
                              {"is_open", axes->is_open}},
                    .nodes = {{&node}, {node.input(1 - weights_at)}},
                    .rank = static_cast<int>(axes->output.size()),
                    .channels = channels};
}

}  // namespace graphrun
