#include "runtime/passes/contraction_axes.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Whether it is a batch of products of matrices as they lie: one axis is summed over, and each
// tensor's consecutive elements are a row or a column.
bool IsStridedProduct(const ContractionAxes& axes) {
  const auto is_summed = [&](int64_t label) { return !HasLabel(axes.output, label); };
  const auto ends_in_matrix = [&](const Dims& labels) {
    return !labels.empty() && (is_summed(labels.back()) || !HasLabel(axes.first, labels.back()) ||
                               !HasLabel(axes.second, labels.back()));
  };
  return !axes.is_open && absl::c_count_if(axes.first, is_summed) == 1 &&
         ends_in_matrix(axes.first) && ends_in_matrix(axes.second) && ends_in_matrix(axes.output);
}

Status FormContraction(Rewriter* rewriter, const StableValues& stable, const Node& node) {
  std::optional<ContractionAxes> axes = ContractionAxesOf(rewriter, node);
  if (!axes || !IsStridedProduct(*axes)) return OkStatus();
  const auto relabel = [&](Dims* labels, Dims others) {
    labels->swap(others);
    if (IsStridedProduct(*axes)) return true;
    labels->swap(others);
    return false;
  };

  FusedNodes nodes{{}, node.inputs()};
  for (int i = 0; i < 2; ++i) {
    const Node& source = *node.input(i).node;
    const std::optional<Dims> permutation = PermutationOf(rewriter, source);
    if (!permutation || !MayJoin(source, node) || !stable.Contains(source.input(0))) continue;
    Dims& labels = i == 0 ? axes->first : axes->second;
    Dims before(labels.size());
    for (size_t axis = 0; axis < labels.size(); ++axis) before[(*permutation)[axis]] = labels[axis];
    if (!relabel(&labels, std::move(before))) continue;
    nodes.inputs[i] = source.input(0);
    if (!absl::c_linear_search(nodes.members, &source)) nodes.members.push_back(&source);
  }
  nodes.members.push_back(&node);

  const Node* follower = SoleFollower(*rewriter, node);
  if (follower != nullptr && stable.ContainsAll(nodes.inputs)) {
    const std::optional<Dims> permutation = PermutationOf(rewriter, *follower);
    if (permutation && relabel(&axes->output, Permuted(axes->output, *permutation))) {
      nodes.members.push_back(follower);
    }
  }
  return ReplaceByFused(rewriter, nodes, node, "_Contraction",
                        {{"first_axes", ListAttr(axes->first)},
                         {"second_axes", ListAttr(axes->second)},
                         {"output_axes", ListAttr(axes->output)}});
}

}  // namespace

Status FormContractions(Rewriter* rewriter) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep([&](const Node& node) { return FormContraction(rewriter, stable, node); });
}

}  // namespace graphrun
