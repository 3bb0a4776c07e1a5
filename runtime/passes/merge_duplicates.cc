#include "runtime/passes/passes.h"

namespace graphrun {

Status MergeDuplicates(Rewriter* rewriter) {
  absl::flat_hash_map<Fingerprint, const Node*> seen;
  return rewriter->Sweep([&](const Node& node) {
    if (!rewriter->IsFree(node) || FeedIndex(node) >= 0) return OkStatus();
    Fingerprint key = node.attrs().fingerprint().With(node.op()).With(node.requested_device());
    for (const Output input : node.inputs()) {
      key = key.With(int64_t{input.node->id()} << 32 | input.index);
    }
    const auto [original, is_new] = seen.try_emplace(key, &node);
    if (!is_new) rewriter->Redirect(node, OutputsOf(*original->second));
    return OkStatus();
  });
}

}  // namespace graphrun
