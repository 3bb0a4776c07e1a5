#include "runtime/graph/step_names.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

Constant WidenedConstant(const Constant& narrow) {
  return {DT_FLOAT, narrow.shape(), narrow.id().With("as float"), [narrow]() -> StatusOr<Tensor> {
            TF_ASSIGN_OR_RETURN(const Tensor value, narrow.LoadOnce());
            TF_ASSIGN_OR_RETURN(
                const NodeInfoPtr cast,
                MakeNodeInfoForInputs("weights", "Cast", {{"DstT", DT_FLOAT}}, {value.dtype()}));
            TF_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, EvaluateNode(cast, {value}));
            return outputs.front();
          }};
}

Status WidenLinearOp(Rewriter* rewriter, const Node& node) {
  if (node.trait<trait::Contraction>() == nullptr && node.trait<trait::Convolution>() == nullptr) {
    return OkStatus();
  }
  const DataType dtype = node.output(0).dtype();
  if ((dtype != DT_HALF && dtype != DT_BFLOAT16) || node.num_inputs() != 2 || !node.is_pure() ||
      node.input(0).dtype() != dtype || node.input(1).dtype() != dtype ||
      node.attrs().Find("T") == nullptr || node.attrs().Find("_kernel") != nullptr) {
    return OkStatus();
  }
  const Constant* weights = UnconditionalConstant(node.input(1));
  if (weights == nullptr) return OkStatus();

  rewriter->InferredUpTo(node);
  const NodeInfoPtr& narrow = node.info();
  TF_ASSIGN_OR_RETURN(const Node* const input,
                      rewriter->Add(NameInRole(node.name(), "as_float"), "Cast", {node.input(0)},
                                    {{"DstT", DT_FLOAT}}, node.control_inputs()));
  TF_ASSIGN_OR_RETURN(const Output wide,
                      rewriter->AddConstant(node.input(1).node->name(), WidenedConstant(*weights)));
  AttrMap attrs = narrow->attrs;
  attrs.Set("T", DT_FLOAT);
  if (dtype == DT_BFLOAT16) attrs.Set(kHasBfloat16OperandsAttr, true);

  // The product keeps the name, which errors give.
  TF_ASSIGN_OR_RETURN(
      NodeInfoPtr cast,
      MakeNodeInfoForInputs(rewriter->graph().UniqueName(NameInRole(narrow->name, "narrowed")),
                            "Cast", {{"DstT", dtype}}, {DT_FLOAT}));
  TF_ASSIGN_OR_RETURN(
      NodeInfoPtr product,
      MakeNodeInfoForInputs(narrow->name, narrow->op, std::move(attrs), {DT_FLOAT, DT_FLOAT}));
  rewriter->Replace(node, std::move(cast), {input->output(0)});
  rewriter->SetInput(node, 0,
                     rewriter->Add(std::move(product), {input->output(0), wide})->output(0));
  return OkStatus();
}

}  // namespace

Status WidenLinearOps(Rewriter* rewriter) {
  return rewriter->Sweep([&](const Node& node) { return WidenLinearOp(rewriter, node); });
}

}  // namespace graphrun
