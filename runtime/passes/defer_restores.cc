#include "absl/algorithm/container.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

Status DeferRestore(Rewriter* rewriter, const Node& restore) {
  // By output. Null for one that anything else reads.
  std::vector<const Node*> assignments(restore.num_outputs());
  std::vector<int> reads(restore.num_outputs());
  for (const Use use : rewriter->UsesOf(restore)) {
    if (use.is_control()) continue;
    const Output value = use.tensor();
    const bool assigns = use.node->op() == "AssignVariableOp" && value.dtype() == DT_FLOAT;
    assignments[value.index] = ++reads[value.index] == 1 && assigns ? use.node : nullptr;
  }
  DataTypeVector dtypes = restore.info()->output_types;
  if (absl::c_linear_search(dtypes, DT_VARIANT)) return OkStatus();
  for (int i = 0; i < restore.num_outputs(); ++i) {
    if (assignments[i] != nullptr) dtypes[i] = DT_VARIANT;
  }
  TF_RETURN_IF_ERROR(rewriter->Replace(
      restore, "_RestoreLater", restore.inputs(),
      AttrsFromOrigin(restore, {{"dtypes", std::vector<DataType>(dtypes.begin(), dtypes.end())}})));
  for (const Node* assignment : assignments) {
    if (assignment == nullptr) continue;
    const AttrMap attrs = {{"validate_shape", assignment->attrs().at("validate_shape")}};
    TF_RETURN_IF_ERROR(rewriter->Replace(*assignment, "_AssignLater", assignment->inputs(),
                                         AttrsFromOrigin(*assignment, attrs)));
  }
  return OkStatus();
}

}  // namespace

Status DeferRestores(Rewriter* rewriter) {
  return rewriter->Sweep([&](const Node& node) {
    return node.op() == "RestoreV2" && node.is_known() ? DeferRestore(rewriter, node) : OkStatus();
  });
}

}  // namespace graphrun
