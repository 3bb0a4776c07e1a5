// What follows the product in a packed op: activation(x * scale + bias + addend).
#ifndef GRAPHRUN_KERNELS_GPU_EPILOGUE_H_
#define GRAPHRUN_KERNELS_GPU_EPILOGUE_H_

#include "kernels/gpu/backend.h"
#include "runtime/graph/elementwise_program.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun::gpu {

// Thread-safe. Errors are thrown.
class Epilogue {
 public:
  // An ElementwiseProgram that a launch can capture.
  struct Activation {
    int count = 0;
    ElementwiseProgram::Instruction instructions[kMaxActivationInstructions];
  };

  // `attrs` are those of a packed op.
  Epilogue(const AttrMap& attrs, Gpu* gpu);

  // Leaves all to the library if it only adds, and otherwise returns false. The libraries' own
  // activations do not promise to keep NaN.
  bool JoinProduct(const Tensor* addend, Gemm* gemm) const;

  // In place, in one pass. The channels are last, and `addend` may be null.
  void Apply(OpKernelContext* context, const Tensor* addend, Tensor* output) const;

 private:
  Tensor scale_;
  Tensor bias_;
  Activation activation_;
  bool only_adds_;
  bool changes_values_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_EPILOGUE_H_
