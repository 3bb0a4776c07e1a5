#include "runtime/passes/contraction_axes.h"

#include "runtime/passes/fusion.h"

namespace graphrun {

std::optional<ContractionAxes> ContractionAxesOf(Rewriter* rewriter, const Node& node) {
  const auto* contraction = node.trait<trait::Contraction>();
  if (contraction == nullptr || !IsFusible(node) || node.num_inputs() != 2 ||
      node.info()->input_types[1] != DT_FLOAT) {
    return std::nullopt;
  }
  return contraction->axes(*node.info(), rewriter->ShapeOf(node.input(0)).dims(),
                           rewriter->ShapeOf(node.input(1)).dims());
}

std::optional<Dims> PermutationOf(Rewriter* rewriter, const Node& node) {
  if (node.trait<trait::Transposes>() == nullptr || DataTypeIsComplex(node.output(0).dtype())) {
    return std::nullopt;
  }
  const int rank = rewriter->ShapeOf(node.input(0)).dims();
  if (rank == kUnknownRank) return std::nullopt;
  std::optional<Dims> permutation = ConstantIntegers(node.input(1), {rank});
  for (int axis = 0; permutation && axis < rank; ++axis) {
    if (!HasLabel(*permutation, axis)) return std::nullopt;
  }
  return permutation;
}

Dims Permuted(DimsView values, DimsView permutation) {
  Dims permuted;
  for (const int64_t position : permutation) permuted.push_back(values[position]);
  return permuted;
}

}  // namespace graphrun
