// Kernels that reorder axes, or the elements along them.
#include "kernels/cpu/strided_copy.h"
#include "ops/transpose_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class TransposeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand permutation = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      TransposeShape(input.shape(), permutation));
    OP_REQUIRES_VALUE(const Dims axes, context, DistinctAxes("perm", permutation, input.dims()));
    const StridedView view = StridedView(input.shape()).Permute(axes);
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class ReverseOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const Tensor& flags = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      ReverseShape(input.shape(), flags.shape()));
    StridedView view(input.shape());
    for (int axis = 0; axis < input.dims(); ++axis) {
      if (flags.data<bool>()[axis]) view.Reverse(axis);
    }
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class ReverseV2Op final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand listed = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, ReverseV2Shape(input.shape(), listed));
    OP_REQUIRES_VALUE(const Dims axes, context, DistinctAxes("axis", listed, input.dims()));
    StridedView view(input.shape());
    for (const int64_t axis : axes) view.Reverse(static_cast<int>(axis));
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Transpose").Device(DEVICE_CPU), TransposeOp);
REGISTER_KERNEL_BUILDER(Name("Reverse").Device(DEVICE_CPU), ReverseOp);
REGISTER_KERNEL_BUILDER(Name("ReverseV2").Device(DEVICE_CPU), ReverseV2Op);

}  // namespace graphrun
