// Half and bfloat16 on the GPU. As on the CPU, they compute in float.
#ifndef GRAPHRUN_KERNELS_GPU_FLOAT16_H_
#define GRAPHRUN_KERNELS_GPU_FLOAT16_H_

#include <memory>

#include "runtime/registry/op_kernel.h"

namespace graphrun::gpu {

// `tensor` if it has that dtype, and otherwise a converted copy in the same memory. One of the two
// dtypes is float, and the other has 16 bits. Errors are thrown.
Tensor WithFloatType(DataType dtype, const Tensor& tensor);

// Widens the node's half and bfloat16 inputs, runs the GPU kernel that the op has for float, and
// narrows the results.
class ThroughFloatOp final : public OpKernel {
 public:
  explicit ThroughFloatOp(OpKernelConstruction* context);
  void Compute(OpKernelContext* context) override;

 private:
  std::unique_ptr<OpKernel> float_kernel_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_FLOAT16_H_
