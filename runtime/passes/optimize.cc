#include "runtime/passes/passes.h"

namespace graphrun {

Status Optimize(CallGraph* call, WeightCache* weights) {
  BypassIdentities(call);
  TF_RETURN_IF_ERROR(FoldConstants(call, weights));
  return FuseLinearOps(call);
}

}  // namespace graphrun
