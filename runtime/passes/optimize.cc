#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Pruning renumbers the nodes, and `shapes` follows.
void PruneWithShapes(CallGraph* call, GraphShapes* shapes) {
  absl::flat_hash_map<const Node*, int> old_ids;
  for (const Node* node : call->graph.nodes()) old_ids[node] = node->id();
  call->Prune();
  std::vector<std::vector<PartialTensorShape>> kept;
  for (const Node* node : call->graph.nodes()) {
    kept.push_back(std::move(shapes->by_node[old_ids.at(node)]));
  }
  shapes->by_node = std::move(kept);
}

}  // namespace

Status Simplify(Rewriter* rewriter, WeightCache* weights) {
  TF_RETURN_IF_ERROR(rewriter->Rebuild([](CallGraph* call) { return InlineCalls(call); }));
  TF_RETURN_IF_ERROR(SkipUnreadProducts(rewriter));
  TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
  TF_RETURN_IF_ERROR(LoosenControlEdges(rewriter));
  TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
  // Before folding, which would drop a node that is there for its shape even if it can fail.
  TF_RETURN_IF_ERROR(HoistSizes(rewriter));
  TF_RETURN_IF_ERROR(BypassIdentities(rewriter));
  return FoldConstants(rewriter, weights);
}

Status Optimize(CallGraph* call, WeightCache* weights, Devices devices) {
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
  TF_RETURN_IF_ERROR(AbsorbPadding(call));
  // A fused node has the result of the node that it replaces, so one inference serves all fusions.
  GraphShapes shapes = InferCertainShapes(call->graph);
  TF_RETURN_IF_ERROR(FuseLinearOps(call, shapes));
  PruneWithShapes(call, &shapes);
  if (devices == Devices::kCpuAndGpu) return OkStatus();
  TF_RETURN_IF_ERROR(PairConvolutions(call, shapes));
  TF_RETURN_IF_ERROR(FuseElementwiseOps(call, shapes));
  call->Prune();
  return OkStatus();
}

}  // namespace graphrun
