// Two custom ops that cube their input. One has the right gradient, and the other a wrong one.
#include "runtime/graph/gradient.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

#ifndef CUBE_POWER  // A second build gets it wrong.
#define CUBE_POWER 3
#endif

namespace {

using graphrun::build::ForwardOp;
using graphrun::build::Gradients;
using namespace tensorflow;  // NOLINT(google-build-using-namespace)

class CubeOp : public OpKernel {
 public:
  explicit CubeOp(OpKernelConstruction* context) : OpKernel(context) {}

  void Compute(OpKernelContext* context) override {
    const auto x = context->input(0).flat<float>();
    Tensor* cubed = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &cubed));
    auto y = cubed->flat<float>();
    y.setConstant(1);
    for (int i = 0; i < CUBE_POWER; ++i) y *= x;
  }
};

REGISTER_OP("Cube").Input("x: float").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("Cube").Device(DEVICE_CPU), CubeOp);
REGISTER_GRADIENT("Cube", [](const ForwardOp& op) -> Gradients {
  return {op.grad() * 3 * op.input() * op.input()};
});

REGISTER_OP("WrongCube").Input("x: float").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("WrongCube").Device(DEVICE_CPU), CubeOp);
REGISTER_GRADIENT("WrongCube", [](const ForwardOp& op) -> Gradients {
  return {op.grad() * 2 * op.input() * op.input()};
});

}  // namespace
