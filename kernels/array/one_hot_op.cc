// The CPU kernel of OneHot.
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "ops/array/one_hot_shapes.h"

namespace graphrun {
namespace {

// An index out of range leaves its whole row off.
class OneHotOp final : public OpKernel {
 public:
  explicit OneHotOp(OpKernelConstruction* context)
      : OpKernel(context), axis_(node().attrs.at("axis").i()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& indices = context->input(0);
    const Tensor& on = context->input(2);
    const Tensor& off = context->input(3);
    OP_REQUIRES_VALUE(
        const SymbolicShape shape, context,
        OneHotShape(indices.shape(), context->input(1), on.shape(), off.shape(), axis_));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape, off.data()));
    const int axis = axis_ == -1 ? indices.dims() : static_cast<int>(axis_);
    const int64_t depth = shape[axis];
    const int64_t inner = StrideOf(*output, axis);
    const Dims hot = IntegerValues(indices);
    for (int64_t i = 0; i < std::ssize(hot); ++i) {
      if (hot[i] < 0 || hot[i] >= depth) continue;
      CopyRun(on, 0, output, (i / inner * depth + hot[i]) * inner + i % inner);
    }
  }

 private:
  int64_t axis_;
};

REGISTER_KERNEL_BUILDER(Name("OneHot").Device(DEVICE_CPU), OneHotOp);

}  // namespace
}  // namespace graphrun
