#include "runtime/passes/passes.h"

namespace graphrun {

Status Optimize(CallGraph* call, WeightCache* weights) {
  TF_RETURN_IF_ERROR(InlineCalls(call));
  BypassIdentities(call);
  TF_RETURN_IF_ERROR(FoldConstants(call, weights));
  // Not before, so that the constants which move into the loops' bodies have been folded.
  TF_RETURN_IF_ERROR(ExtractLoops(call));
  return FuseLinearOps(call);
}

}  // namespace graphrun
