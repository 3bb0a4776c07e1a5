#include "kernels/state/variable_access.h"

#include <algorithm>
#include <functional>

#include "runtime/registry/resource_handle.h"
#include "runtime/registry/step_context.h"
#include "runtime/registry/variable.h"

namespace graphrun {

StatusOr<RefCell*> VariableCell(OpKernelContext* context, int index, DataType dtype) {
  if (IsRefType(context->op_kernel().input_type(index))) return StepOf(context).input_ref(index);
  TF_ASSIGN_OR_RETURN(Variable * variable, ResourceOf<Variable>(context->input(index)));
  if (variable->dtype == dtype) return &variable->cell;
  return errors::InvalidArgument("variable '", variable->cell.name, "' has dtype ", variable->dtype,
                                 ", not ", dtype);
}

StatusOr<Tensor> VariableValue(OpKernelContext* context, int index, DataType dtype) {
  TF_ASSIGN_OR_RETURN(RefCell * cell, VariableCell(context, index, dtype));
  const std::lock_guard lock(cell->mutex);
  TF_ASSIGN_OR_RETURN(const Tensor* value, cell->ValueOn(context->op_kernel().gpu()));
  return *value;
}

StatusOr<WritableVariables> WritableVariables::Lock(OpKernelContext* context, int count,
                                                    DataType dtype) {
  WritableVariables variables;
  for (int i = 0; i < count; ++i) {
    TF_ASSIGN_OR_RETURN(RefCell * cell, VariableCell(context, i, dtype));
    variables.cells_.push_back(cell);
  }
  // Locking in the order of addresses rules out deadlock. A variable may be given twice.
  auto ordered = variables.cells_;
  std::ranges::sort(ordered, std::less<>());
  ordered.erase(std::unique(ordered.begin(), ordered.end()), ordered.end());
  const OpKernel& kernel = context->op_kernel();
  for (RefCell* cell : ordered) variables.locks_.emplace_back(cell->mutex);
  for (RefCell* cell : variables.cells_) {
    TF_ASSIGN_OR_RETURN(Tensor* const value, cell->ValueOn(kernel.gpu()));
    cell->MarkWritten();
    if (!IsRefType(kernel.input_type(0)) && !value->IsSoleOwner()) {
      TF_ASSIGN_OR_RETURN(*value, value->DeepCopy());
    }
    variables.values_.push_back(value);
  }
  if (kernel.num_outputs() > 0 && IsRefType(kernel.output_type(0))) {
    context->forward_ref_input_to_ref_output(0, 0);
  }
  return variables;
}

Status WritableVariables::CheckSameShape(int index, const Tensor& value) const {
  if ((*this)[index].IsSameSize(value)) return OkStatus();
  return errors::InvalidArgument("variable '", name(index), "' has shape ", (*this)[index].shape(),
                                 ", but the value has ", value.shape());
}

StatusOr<Tensor> ApartFrom(const Tensor& target, const Tensor& value) {
  if (value.SharesBufferWith(target)) return value.DeepCopy();
  return value;
}

}  // namespace graphrun
