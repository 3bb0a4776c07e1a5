// The base of the kernels of fused ops. It runs the nodes that an op stands for wherever the kernel
// does not take the inputs' shapes, so those nodes also report what is wrong with them.
#ifndef GRAPHRUN_KERNELS_FUSED_KERNEL_H_
#define GRAPHRUN_KERNELS_FUSED_KERNEL_H_

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Unlike other kernels, it names the node in its errors.
class FusedKernel : public OpKernel {
 public:
  explicit FusedKernel(OpKernelConstruction* context)
      : OpKernel(context), environment_(EnvironmentOf(context)) {}

  void Compute(OpKernelContext* context) final;

 protected:
  // Sets the outputs, or returns false before it has touched an input or an output.
  virtual StatusOr<bool> TryCompute(OpKernelContext* context) = 0;

 private:
  Status RunUnfused(OpKernelContext* context);
  Status CreateUnfusedKernels();

  KernelEnvironment environment_;
  std::mutex creating_;
  std::vector<std::unique_ptr<OpKernel>> unfused_;  // By node id. Empty until they are needed.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_FUSED_KERNEL_H_
