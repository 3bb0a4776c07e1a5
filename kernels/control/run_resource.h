// Resources that end with a run, unless it gives out their handles: stacks and TensorArrays.
#ifndef GRAPHRUN_KERNELS_CONTROL_RUN_RESOURCE_H_
#define GRAPHRUN_KERNELS_CONTROL_RUN_RESOURCE_H_

#include <memory>

#include "runtime/registry/op_kernel.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun {

// Sets output 0 to a handle of whichever kind the op declares. A DT_RESOURCE handle owns the
// resource, which goes with its last use. One that strings name has to stay until the run ends.
void SetHandleOutput(OpKernelContext* context, std::shared_ptr<Resource> resource);

// A DT_RESOURCE tensor for the resource that input 0 refers to.
StatusOr<const Tensor*> HandleInput(const OpKernelContext& context);

// The T that input 0 refers to. Only the thread of the run touches it.
template <typename T>
StatusOr<T*> RunResourceOf(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(const Tensor* handle, HandleInput(context));
  return ResourceOf<T>(*handle);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CONTROL_RUN_RESOURCE_H_
