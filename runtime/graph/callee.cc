#include "runtime/graph/callee.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/lowered_trait.h"

namespace graphrun {
namespace {

// Rewrites and plans take a constant's value without running a kernel that could check it.
Status CheckConstantType(const NodeInfo& node) {
  if (node.op != "Const") return OkStatus();
  const DataType actual = node.attrs.at("value").tensor().dtype();
  if (actual == node.output_types.front()) return OkStatus();
  return errors::InvalidArgument(node, ": its dtype is ", node.output_types.front(),
                                 ", but its value is ", actual);
}

DataTypeVector BaseTypes(DataTypeVector types) {
  absl::c_transform(types, types.begin(), BaseType);
  return types;
}

// A call in the place of `node`.
StatusOr<NodeInfoPtr> CallInstead(const NodeInfo& node, NameAttrList function, AttrMap attrs) {
  attrs.Set("Tout", BaseTypes(node.output_types));
  attrs.Set("f", std::move(function));
  const bool is_stateful = node.registration->def.is_stateful;
  return MakeNodeInfoForInputs(node.name,
                               is_stateful ? "StatefulPartitionedCall" : "PartitionedCall",
                               std::move(attrs), node.input_types);
}

// For a node whose op is a function.
StatusOr<NodeInfoPtr> AsPartitionedCall(const NodeInfo& node) {
  AttrMap attrs;
  NameAttrList function{node.op};
  for (const auto& [name, value] : node.attrs) {
    (name.starts_with('_') ? attrs : function.attrs).Set(name, value);
  }
  return CallInstead(node, std::move(function), std::move(attrs));
}

}  // namespace

StatusOr<NodeInfoPtr> AsLoweredCall(const NodeInfo& node, NameAttrList function) {
  AttrMap attrs;
  for (const auto& [name, value] : node.attrs) {
    if (node.registration->def.FindAttr(name) == nullptr) attrs.Set(name, value);
  }
  return CallInstead(node, std::move(function), std::move(attrs));
}

StatusOr<Callee> FindCallee(std::string_view name, const FunctionLibrary* library) {
  TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp(name));
  if (op != nullptr && !op->is_internal) return Callee{op};
  if (library == nullptr) return Callee{};
  TF_ASSIGN_OR_RETURN(op, library->Signature(name));
  return Callee{op, /*is_function=*/op != nullptr};
}

StatusOr<NodeInfoPtr> RunnableForm(const Callee& callee, const NodeInfoPtr& node) {
  if (callee.is_function) return AsPartitionedCall(*node);
  if (const auto* lowered = node->trait<trait::Lowered>();
      lowered != nullptr && !lowered->is_late) {
    StatusOr<NameAttrList> function = lowered->function_for(*node, nullptr);
    if (function.ok()) return AsLoweredCall(*node, *std::move(function));
  }
  TF_RETURN_IF_ERROR(CheckConstantType(*node));
  return node;
}

}  // namespace graphrun
