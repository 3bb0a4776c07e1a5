#include "runtime/passes/contraction_axes.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Makes `node` wait for what `dropped` does, since it no longer reads that.
void InheritWaits(Rewriter* rewriter, const Node& node, const Node& dropped) {
  std::vector<const Node*> awaited = node.control_inputs();
  absl::c_copy(dropped.control_inputs(), std::back_inserter(awaited));
  rewriter->SetControlInputs(node, std::move(awaited));
}

Status ComposeTranspose(Rewriter* rewriter, const StableValues& stable, const Node& node) {
  std::optional<Dims> permutation = PermutationOf(rewriter, node);
  if (!permutation) return OkStatus();
  Output source = node.input(0);
  const Node& inner = *source.node;
  const std::optional<Dims> earlier = PermutationOf(rewriter, inner);
  constexpr size_t kMaxInheritedWaits = 8;  // Else a chain would pile them up.
  const bool composes = earlier && stable.Contains(inner.input(0)) &&
                        inner.control_inputs().size() <= kMaxInheritedWaits;
  if (!composes && !MovesNoAxis(*permutation)) return OkStatus();

  rewriter->InferredUpTo(node);
  InheritWaits(rewriter, node, *node.input(1).node);
  if (composes) {
    InheritWaits(rewriter, node, inner);
    InheritWaits(rewriter, node, *inner.input(1).node);
    permutation = Permuted(*earlier, *permutation);
    source = inner.input(0);
  }
  if (!MovesNoAxis(*permutation)) {
    const Constant value(Tensor::FromValues<int64>({std::ssize(*permutation)}, *permutation));
    TF_ASSIGN_OR_RETURN(const Output order, rewriter->AddConstant(node.name() + "/perm", value));
    return rewriter->Replace(node, "Transpose", {source, order});
  }
  if (!node.control_inputs().empty() || IsRefType(source.dtype())) {
    return rewriter->Replace(node, "Identity", {source});
  }
  rewriter->Redirect(node.output(0), source);
  return OkStatus();
}

}  // namespace

Status ComposeTransposes(Rewriter* rewriter) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep(
      [&](const Node& node) { return ComposeTranspose(rewriter, stable, node); });
}

}  // namespace graphrun
