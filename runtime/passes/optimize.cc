#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {

Status Simplify(Rewriter* rewriter, WeightCache* weights) {
  // Each round opens one more level of branches. Those that are left are specialised instead.
  constexpr int kMaxRounds = 4;
  for (int round = 1;; ++round) {
    TF_RETURN_IF_ERROR(rewriter->Rebuild([](CallGraph* call) { return InlineCalls(call); }));
    TF_RETURN_IF_ERROR(LowerLateOps(rewriter));
    TF_RETURN_IF_ERROR(SkipUnreadProducts(rewriter));
    TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
    TF_RETURN_IF_ERROR(LoosenControlEdges(rewriter));
    TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
    // Before folding, which would drop a node that is there for its shape even if it can fail.
    TF_RETURN_IF_ERROR(HoistSizes(rewriter));
    TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
    TF_RETURN_IF_ERROR(FoldConstants(rewriter, weights));
    bool has_chosen = false;
    if (round < kMaxRounds) TF_RETURN_IF_ERROR(ChooseConstantBranches(rewriter, &has_chosen));
    if (!has_chosen) return OkStatus();
  }
}

Status Optimize(CallGraph* call, WeightCache* weights, const RewriteOptions& options) {
  Rewriter rewriter(call);
  TF_RETURN_IF_ERROR(Simplify(&rewriter, weights));
  // Not before, so that the constants which move into the loops' bodies have been folded.
  if (absl::c_any_of(call->graph.nodes(), std::mem_fn(&Node::is_loop_boundary))) {
    TF_RETURN_IF_ERROR(rewriter.Rebuild(ExtractLoops));
  }
  TF_RETURN_IF_ERROR(HoistConstants(&rewriter));
  TF_RETURN_IF_ERROR(SpecializeBodies(&rewriter));
  TF_RETURN_IF_ERROR(HoistFromLoops(&rewriter, weights));
  TF_RETURN_IF_ERROR(MergeDuplicates(&rewriter));
  if (options.defers_restores) TF_RETURN_IF_ERROR(DeferRestores(&rewriter));
  TF_RETURN_IF_ERROR(WidenLinearOps(&rewriter));
  TF_RETURN_IF_ERROR(ComposeTransposes(&rewriter));
  TF_RETURN_IF_ERROR(JoinTensordots(&rewriter));
  TF_RETURN_IF_ERROR(RaiseScalings(&rewriter));
  TF_RETURN_IF_ERROR(FuseLinearOps(&rewriter, options.precision));
  TF_RETURN_IF_ERROR(ReduceEmbeddings(&rewriter, options.precision));
  TF_RETURN_IF_ERROR(PairConvolutions(&rewriter));
  TF_RETURN_IF_ERROR(PackByVersion(&rewriter));
  TF_RETURN_IF_ERROR(FormContractions(&rewriter));
  TF_RETURN_IF_ERROR(FuseAttention(&rewriter, options.precision));
  return FuseElementwiseOps(&rewriter);
}

}  // namespace graphrun
