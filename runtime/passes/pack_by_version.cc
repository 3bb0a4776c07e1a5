#include "absl/algorithm/container.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_forms.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// A further attr, `variable`, has the op and the attrs that declare the weights' variable.
REGISTER_OP("_PackedByVersion")
    .Input("input: float")
    .Input("weights: float")
    .Output("output: float")
    .Attr("input_shape: shape")
    .Attr("shape: shape")
    .SetIsInternal()
    .SetShapeFn(shape_inference::ExplicitShape);

// The declaration of the variable whose value `tensor` is; null if there is none.
const Node* DeclarationBehind(Output tensor) {
  const Node* node = BehindIdentities(tensor).node;
  if (node->op() == "ReadVariableOp") node = node->input(0).node;
  return DeclaresVariable(*node->info()) && !IsAnonymousVariable(*node->info()) ? node : nullptr;
}

// It need not be right, since the kernel goes by the version.
bool SeemsOnlyRead(const Rewriter& rewriter, const Node& variable) {
  return absl::c_all_of(rewriter.UsesOf(variable), [](Use use) {
    if (use.is_control() || use.node->trait<trait::ReadsVariable>() != nullptr) return true;
    const DataType taken = use.node->info()->input_types[use.input];
    return !IsRefType(taken) && taken != DT_RESOURCE;
  });
}

}  // namespace

Status PackByVersion(Rewriter* rewriter) {
  absl::flat_hash_map<const Node*, bool> is_only_read;
  return rewriter->Sweep([&](const Node& node) {
    const bool has_weights =
        node.trait<trait::Contraction>() != nullptr || node.trait<trait::Convolution>() != nullptr;
    if (!has_weights || node.num_inputs() != 2 || !IsFusible(node) ||
        BaseType(node.input(1).dtype()) != DT_FLOAT || node.input(0) == node.input(1)) {
      return OkStatus();
    }
    const Node* variable = DeclarationBehind(node.input(1));
    if (variable == nullptr) return OkStatus();
    const auto [verdict, is_new] = is_only_read.try_emplace(variable);
    if (is_new) verdict->second = SeemsOnlyRead(*rewriter, *variable);
    if (!verdict->second) return OkStatus();
    AttrMap declaration = variable->attrs();
    declaration.Set("shared_name", VariableName(*variable->info()));
    return ReplaceByFused(rewriter, {{&node}, node.inputs()}, node, "_PackedByVersion",
                          {{"variable", NameAttrList{variable->op(), std::move(declaration)}},
                           {"input_shape", rewriter->ShapeOf(node.input(0))},
                           {"shape", rewriter->ShapeOf(node.output(0))}});
  });
}

}  // namespace graphrun
