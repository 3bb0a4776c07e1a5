#include "kernels/array/nd_indexing_op.h"

namespace graphrun {
namespace {

StatusOr<BadIndices> ParsePolicy(const NodeInfo& node) {
  constexpr std::string_view kAttr = "bad_indices_policy";
  if (node.registration->def.FindAttr(kAttr) == nullptr) return BadIndices::kFail;
  const std::string& policy = node.attrs.at(kAttr).s();
  if (policy == "IGNORE") return BadIndices::kSkip;
  if (policy.empty() || policy == "DEFAULT" || policy == "ERROR") return BadIndices::kFail;
  return errors::InvalidArgument(kAttr, " must be DEFAULT, ERROR or IGNORE, found '", policy, "'");
}

}  // namespace

NdIndexingOp::NdIndexingOp(OpKernelConstruction* context) : OpKernel(context) {
  OP_REQUIRES_VALUE(policy_, context, ParsePolicy(node()));
}

StatusOr<Tensor> NdIndexingOp::Positions(OpKernelContext* context, const Tensor& indices,
                                         const Tensor& whole, int64_t depth,
                                         const Tensor& slices) const {
  return CheckedPositions(context, indices, slices.NumElements() / SliceLength(whole, depth),
                          whole.shape().dim_sizes().first(depth), policy_);
}

}  // namespace graphrun
