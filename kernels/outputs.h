// Making a kernel's outputs from symbolic shapes, all of whose sizes are known.
#ifndef GRAPHRUN_KERNELS_OUTPUTS_H_
#define GRAPHRUN_KERNELS_OUTPUTS_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Numbers are uninitialised.
StatusOr<Tensor*> NewOutput(OpKernelContext* context, int index, const SymbolicShape& shape);

// Every element is `*element`, which has the output's dtype. Null stands for zero or empty.
StatusOr<Tensor*> NewFilledOutput(OpKernelContext* context, int index, const SymbolicShape& shape,
                                  const void* element = nullptr);

// A copy of input `source`, or its very buffer if nothing else can see that.
StatusOr<Tensor*> NewOutputFromInput(OpKernelContext* context, int index, int source);

// For an int32 or int64 output. Fails if a value does not fit.
Status SetIndexOutput(OpKernelContext* context, int index, const SymbolicShape& shape,
                      DimsView values);

// The same for a vector.
inline Status SetIndexOutput(OpKernelContext* context, int index, DimsView values) {
  return SetIndexOutput(context, index, Dims{std::ssize(values)}, values);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_OUTPUTS_H_
