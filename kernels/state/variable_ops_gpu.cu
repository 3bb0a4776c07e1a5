// The GPU kernels of variables, of both kinds.
#include "kernels/formulas/binary.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/register.h"
#include "kernels/state/variable_access.h"

namespace graphrun::gpu {
namespace {

REGISTER_SHARED_KERNEL(Name("Variable"), "dtype");
REGISTER_SHARED_KERNEL(Name("VariableV2"), "dtype");
REGISTER_SHARED_KERNEL(Name("Assign"), "T");
REGISTER_SHARED_KERNEL(Name("IsVariableInitialized").HostMemory("is_initialized"), "dtype");

REGISTER_SHARED_KERNEL(Name("VarHandleOp"), "dtype");
REGISTER_SHARED_KERNEL(Name("ReadVariableOp"), "dtype");
REGISTER_SHARED_KERNEL(Name("AssignVariableOp"), "dtype");
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("VarIsInitializedOp").HostMemory("is_initialized"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("VariableShape").HostMemory("output"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("DestroyResourceOp"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("DisableCopyOnRead"));

template <typename T, typename Formula>
Status UpdateVariable(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const auto variables,
                      WritableVariables::Lock(context, 1, DataTypeToEnum<T>::value));
  TF_RETURN_IF_ERROR(variables.CheckSameShape(0, context->input(1)));
  // An operand that shares the variable's elements has each at the same position.
  Map<T, T>(BackendOf(context), Formula(), variables[0], context->input(1), &variables[0]);
  return OkStatus();
}

#define REGISTER_UPDATE(op, type_attr, Formula)                                    \
  REGISTER_GPU_KERNEL_FOR(float, Name(op), type_attr,                              \
                          FunctionKernel<UpdateVariable<float, formula::Formula>>) \
  REGISTER_GPU_KERNEL_FOR(double, Name(op), type_attr,                             \
                          FunctionKernel<UpdateVariable<double, formula::Formula>>)
REGISTER_UPDATE("AssignAdd", "T", Add);
REGISTER_UPDATE("AssignSub", "T", Sub);
REGISTER_UPDATE("AssignAddVariableOp", "dtype", Add);
REGISTER_UPDATE("AssignSubVariableOp", "dtype", Sub);
#undef REGISTER_UPDATE

}  // namespace
}  // namespace graphrun::gpu
