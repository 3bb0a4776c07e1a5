// Lets a plugin's kernel use a resource variable whose handle is among its inputs. Plans rely on
// there being no way to a variable but through a node's inputs.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_HANDLES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_HANDLES_H_

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The present value, on the kernel's device. It is not to be written, and later assignments leave
// it alone. FAILED_PRECONDITION if there is none.
StatusOr<Tensor> ReadVariable(OpKernelContext* context, int input);

// `value` must have the variable's dtype, and is not to be written afterwards.
Status AssignVariable(OpKernelContext* context, int input, const Tensor& value);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_HANDLES_H_
