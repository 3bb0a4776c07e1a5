#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// The shape of the filter, if the node is a 2-D packed convolution of its only input; else null.
const TensorShape* FilterOfPairable(const Node& node) {
  if (!ProducerOf(node.output(0), "_PackedConvolution") || node.num_inputs() != 1) return nullptr;
  const TensorShape& filter = node.attrs().at("weights").tensor().shape();
  return filter.dims() == 4 ? &filter : nullptr;
}

bool MayBeUngrouped(Rewriter* rewriter, const Node& convolution, const TensorShape& filter) {
  const PartialTensorShape ungrouped({kUnknownDim, kUnknownDim, kUnknownDim, filter.dim_size(2)});
  return convolution.attrs().at("channels").i() == 0 &&
         rewriter->ShapeOf(convolution.input(0)).IsCompatibleWith(ungrouped);
}

}  // namespace

Status PairConvolutions(Rewriter* rewriter) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep([&](const Node& second) -> Status {
    const TensorShape* depthwise = FilterOfPairable(second);
    if (depthwise == nullptr || depthwise->dim_size(2) >= depthwise->dim_size(3)) return OkStatus();
    const Node& first = *second.input(0).node;
    const TensorShape* filter = FilterOfPairable(first);
    if (filter == nullptr || filter->dim_size(3) != depthwise->dim_size(3) ||
        SoleFollower(*rewriter, first) == nullptr || !stable.Contains(first.input(0)) ||
        !MayBeUngrouped(rewriter, first, *filter)) {
      return OkStatus();
    }
    return ReplaceByFused(rewriter, {{&first, &second}, first.inputs()}, second, "_ConvolutionPair",
                          {{"first", NameAttrList{first.op(), first.attrs()}},
                           {"second", NameAttrList{second.op(), second.attrs()}}});
  });
}

}  // namespace graphrun
