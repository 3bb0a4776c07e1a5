#include "runtime/registry/variable_handles.h"

#include "runtime/registry/lending.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/variable.h"

namespace graphrun {

StatusOr<Tensor> ReadVariable(OpKernelContext* context, int input) {
  TF_ASSIGN_OR_RETURN(Variable* const variable, ResourceOf<Variable>(context->input(input)));
  const std::lock_guard lock(variable->cell.mutex);
  TF_ASSIGN_OR_RETURN(const Tensor* value, variable->cell.ValueOn(context->op_kernel().gpu()));
  return *value;
}

Status AssignVariable(OpKernelContext* context, int input, const Tensor& value) {
  if (context->op_kernel().node().trait<trait::ReadsVariable>() != nullptr) {
    return errors::Internal("the op declares that it only reads variables, but assigns to one");
  }
  TF_ASSIGN_OR_RETURN(Variable* const variable, ResourceOf<Variable>(context->input(input)));
  if (variable->dtype != value.dtype()) {
    return errors::InvalidArgument("variable '", variable->cell.name, "' has dtype ",
                                   variable->dtype, ", not ", value.dtype());
  }
  TF_RETURN_IF_ERROR(variable->CheckMayHold(value));
  TF_ASSIGN_OR_RETURN(Tensor kept, Kept(value));
  const std::lock_guard lock(variable->cell.mutex);
  variable->cell.Assign(std::move(kept));
  return OkStatus();
}

}  // namespace graphrun
