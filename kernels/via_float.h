// Gives any CPU kernel for float the 16-bit floating types too.
//
//   REGISTER_KERNEL_BUILDER(
//       Name("Softmax").Device(DEVICE_CPU).TypeConstraint("T", Float16Types::kDataTypes),
//       ViaFloatOp);
#ifndef GRAPHRUN_KERNELS_VIA_FLOAT_H_
#define GRAPHRUN_KERNELS_VIA_FLOAT_H_

#include <memory>

#include "kernels/type_dispatch.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The node with float in place of each 16-bit floating type.
StatusOr<NodeInfoPtr> NodeInFloat(const NodeInfo& node);

// Widens the node's half and bfloat16 inputs, runs the kernel that the op has for float, and
// narrows the results.
class ViaFloatOp final : public OpKernel {
 public:
  explicit ViaFloatOp(OpKernelConstruction* context);
  void Compute(OpKernelContext* context) override;

 private:
  std::unique_ptr<OpKernel> float_kernel_;
};

}  // namespace graphrun

// Registers `Kernel` for the CPU where attr T is in the TypeList `Types`, which includes float, and
// ViaFloatOp for half and bfloat16.
#define REGISTER_CPU_KERNEL_WITH_FLOAT16(op, Types, ...)                                      \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU).TypeConstraint("T", Types::kDataTypes), \
                          __VA_ARGS__)                                                        \
  REGISTER_KERNEL_BUILDER(                                                                    \
      Name(op).Device(DEVICE_CPU).TypeConstraint("T", Float16Types::kDataTypes), ViaFloatOp)

#endif  // GRAPHRUN_KERNELS_VIA_FLOAT_H_
