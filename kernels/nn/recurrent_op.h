// The base of the CPU kernels of fused recurrent cells, which compute in float.
#ifndef GRAPHRUN_KERNELS_NN_RECURRENT_OP_H_
#define GRAPHRUN_KERNELS_NN_RECURRENT_OP_H_

#include "ops/nn/recurrent_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

class RecurrentOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  // Checks the inputs, fills the outputs with zeros and, unless the state is empty, calls Run.
  void Compute(OpKernelContext* context) final;

 protected:
  struct Call : RecurrentSizes {
    // These count from x, whether or not the length of a sequence comes before it.
    const float* input(int index) const {
      return context->input(index + (steps ? 1 : 0)).data<float>();
    }
    float* output(int index) const { return context->mutable_output(index)->data<float>(); }

    // A matrix that lasts until the kernel returns.
    StatusOr<float*> Scratch(int64_t rows, int64_t columns) const;

    OpKernelContext* context;
    int64_t used_steps;  // 1 for a single cell.
  };

  // c[rows, columns] = a * b, where either factor may be stored transposed. Any size may be zero.
  enum class Transposed { kNeither, kA, kB };
  static void Multiply(const float* a, const float* b, int64_t rows, int64_t depth, int64_t columns,
                       float* c, Transposed transposed = Transposed::kNeither);

 private:
  virtual Status Run(const Call& call) const = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_RECURRENT_OP_H_
