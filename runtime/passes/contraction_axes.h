// Reads the forms of contractions and transposes from a graph.
#ifndef GRAPHRUN_RUNTIME_PASSES_CONTRACTION_AXES_H_
#define GRAPHRUN_RUNTIME_PASSES_CONTRACTION_AXES_H_

#include <optional>

#include "absl/algorithm/container.h"
#include "runtime/passes/rewriter.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {

// None unless the node is a contraction of floats that may be fused.
std::optional<ContractionAxes> ContractionAxesOf(Rewriter* rewriter, const Node& node);

// None unless the node is a transpose that is sure to succeed.
std::optional<Dims> PermutationOf(Rewriter* rewriter, const Node& node);

// Element i is `values[permutation[i]]`.
Dims Permuted(DimsView values, DimsView permutation);

inline bool MovesNoAxis(DimsView permutation) { return absl::c_is_sorted(permutation); }

inline bool HasLabel(DimsView labels, int64_t label) {
  return absl::c_linear_search(labels, label);
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_CONTRACTION_AXES_H_
