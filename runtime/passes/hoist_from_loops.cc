#include "runtime/passes/loop_hoisting.h"
#include "runtime/passes/passes.h"

namespace graphrun {

Status HoistFromLoops(Rewriter* rewriter, WeightCache* weights) {
  int64_t budget = kMaxCopiedNodes;
  return rewriter->Sweep([&](const Node& node) -> Status {
    const FunctionUse* use = node.trait<FunctionUse>();
    if (use == nullptr || *use != FunctionUse::kWhile) return OkStatus();
    std::optional<CalleeEditor> loop = CalleeEditor::Open(rewriter, node, &budget);
    if (!loop) return OkStatus();
    // What is wrong with a body is for the run to report, if it gets there.
    if (Rewriter body(&loop->loop_body()); !Simplify(&body, weights).ok()) return OkStatus();
    budget -= loop->loop_body().graph.num_nodes();
    TF_RETURN_IF_ERROR(HoistInvariants(rewriter, &*loop));
    TF_RETURN_IF_ERROR(HoistRowProducts(rewriter, &*loop));
    std::move(*loop).Commit();
    return OkStatus();
  });
}

}  // namespace graphrun
