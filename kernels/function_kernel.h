// Kernels that are no more than a function of their context.
//
//   Status Pop(OpKernelContext* context) { ... }
//   REGISTER_CPU_FUNCTION(Pop, "StackPop", "StackPopV2");
#ifndef GRAPHRUN_KERNELS_FUNCTION_KERNEL_H_
#define GRAPHRUN_KERNELS_FUNCTION_KERNEL_H_

#include <initializer_list>

#include "runtime/registry/op_kernel.h"

namespace graphrun {

template <Status (*kCompute)(OpKernelContext*)>
class FunctionKernel final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, kCompute(context)); }

  static bool Register(std::initializer_list<const char*> ops) {
    for (const char* op : ops) {
      KernelDefBuilder(op).Device(DEVICE_CPU).Register(register_kernel::Create<FunctionKernel>);
    }
    return true;
  }
};

// An attr that the running kernel's op declares.
inline const AttrValue& AttrOf(const OpKernelContext& context, std::string_view name) {
  return context.op_kernel().node().attrs.at(name);
}

}  // namespace graphrun

// Makes `function` the CPU kernel of the ops named after it, for all dtypes.
#define REGISTER_CPU_FUNCTION(function, ...)                                 \
  [[maybe_unused]] static const bool GRAPHRUN_UNIQUE_NAME(graphrun_kernel) = \
      ::graphrun::FunctionKernel<function>::Register({__VA_ARGS__})

#endif  // GRAPHRUN_KERNELS_FUNCTION_KERNEL_H_
