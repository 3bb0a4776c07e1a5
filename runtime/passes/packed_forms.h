// Finds the contractions and convolutions that have constant weights, for FuseLinearOps to extend.
#ifndef GRAPHRUN_RUNTIME_PASSES_PACKED_FORMS_H_
#define GRAPHRUN_RUNTIME_PASSES_PACKED_FORMS_H_

#include <optional>

#include "runtime/passes/fusion.h"

namespace graphrun {

// A packed op, without what follows its product.
struct PackedForm {
  std::string_view op;
  AttrMap attrs;
  FusedNodes nodes;
  int rank = 0;   // The least that the result can have.
  Dims channels;  // The sizes of the result's last axes, which come from the weights.
};

// The value of a Const that is worth packing; null for any other tensor.
inline const Constant* WeightsOf(Output tensor) {
  const Constant* constant = tensor.node->constant();
  const bool is_worth_it =
      constant != nullptr && constant->dtype() == DT_FLOAT && constant->shape().num_elements() > 0;
  return is_worth_it ? constant : nullptr;
}

// For a contraction whose output ends with the axes that only its weights have.
std::optional<PackedForm> MatchPackedContraction(Rewriter* rewriter, const Node& node);

// For a convolution, with the nodes around it that only spell its rank, padding or dilation.
std::optional<PackedForm> MatchPackedConvolution(Rewriter* rewriter, const StableValues& stable,
                                                 const Node& node);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_PACKED_FORMS_H_
