#include "runtime/registry/variable.h"

#include "runtime/core/memory_space.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/resource_store.h"

namespace graphrun {

StatusOr<std::vector<Tensor>> Variable::Save() {
  const std::lock_guard lock(cell.mutex);
  if (!cell.has_value()) return std::vector<Tensor>();
  TF_ASSIGN_OR_RETURN(const Tensor* stored, cell.Value());
  TF_ASSIGN_OR_RETURN(Tensor value, CopiedTo(nullptr, *stored));
  return std::vector{std::move(value)};
}

Status Variable::Load(const std::vector<Tensor>& tensors) {
  const Tensor& value = tensors.front();
  if (value.dtype() != dtype) return errors::InvalidArgument("expected ", dtype, ", found ", value);
  TF_ASSIGN_OR_RETURN(Tensor owned, value.IsSoleOwner() ? value : value.DeepCopy());
  const std::lock_guard lock(cell.mutex);
  cell.Assign(std::move(owned));
  return OkStatus();
}

std::vector<Tensor> Variable::Held() const {
  if (!HoldsTensors(dtype)) return {};
  const std::lock_guard lock(cell.mutex);
  const StatusOr<Tensor*> value = cell.Value();
  if (!value.ok()) return {};
  return {**value};
}

Status CheckVariableMayHold(const OpKernelContext& context, int input, const Tensor& value) {
  // Nothing can hold a ref variable, which has no handle.
  if (!HoldsTensors(value.dtype()) || context.op_kernel().input_type(input) != DT_RESOURCE)
    return OkStatus();
  TF_ASSIGN_OR_RETURN(const Variable* const variable, ResourceOf<Variable>(context.input(input)));
  return variable->CheckMayHold(value);
}

bool IsAnonymousVariable(const NodeInfo& node) {
  return node.output_types[0] == DT_RESOURCE && VariableName(node) == kAnonymousName;
}

const std::string& VariableName(const NodeInfo& node) {
  const std::string& shared_name = node.attrs.at("shared_name").s();
  return shared_name.empty() ? node.name : shared_name;
}

StatusOr<std::shared_ptr<Variable>> VariableOf(const NodeInfo& node, ResourceStore* resources) {
  const std::string& name = VariableName(node);
  const DataType dtype = node.attrs.at("dtype").type();
  PartialTensorShape shape = node.attrs.at("shape").shape();
  if (node.op == "Variable" && shape.dims() == 0) shape = PartialTensorShape();
  // The kinds differ in who may share their elements, so one name never stands for both.
  const std::string container = StrCat(node.output_types[0] == DT_RESOURCE ? "resource:" : "ref:",
                                       node.attrs.at("container").s());
  auto variable = resources->LookupOrCreate<Variable>(container, name, name, dtype, shape);
  TF_RETURN_IF_ERROR(
      TrackState(resources, {std::string(Variable::kKind), container, name}, variable));
  if (variable->dtype == dtype) return variable;
  return errors::InvalidArgument("variable '", name, "' is shared with a node of dtype ",
                                 variable->dtype, ", not ", dtype);
}

}  // namespace graphrun
