// The CPU kernels of the element-wise ops that take care over rounding, or over a zero.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/careful.h"
#include "ops/symbolic_shape.h"

namespace graphrun {
namespace {

REGISTER_CPU_UNARY_OP("Expm1", InexactTypes, formula::Expm1);
REGISTER_CPU_BINARY_OP("Xdivy", InexactTypes, formula::Xdivy);
REGISTER_CPU_BINARY_OP("Xlogy", InexactTypes, formula::Xlogy);
REGISTER_CPU_BINARY_OP("Xlog1py", InexactTypes, formula::Xlog1py);
REGISTER_KERNEL_BUILDER(Name("NextAfter").Device(DEVICE_CPU),
                        BinaryOp<FloatTypes, formula::NextAfter>);

// It does not broadcast.
class ApproximateEqualOp final : public BinaryOp<FloatTypes, formula::ApproximateEqual> {
 public:
  explicit ApproximateEqualOp(OpKernelConstruction* context)
      : BinaryOp(context, {.tolerance = context->attrs().at("tolerance").f()}) {}

  void Compute(OpKernelContext* context) override {
    const SymbolicShape y = context->input(1).shape();
    OP_REQUIRES_OK(context, y.Expect("y", context->input(0).shape().dim_sizes()));
    BinaryOp::Compute(context);
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("ApproximateEqual", FloatTypes, ApproximateEqualOp);

}  // namespace
}  // namespace graphrun
