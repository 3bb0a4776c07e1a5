// The CPU kernels of the ops that make a bool from two inputs.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/binary.h"
#include "ops/symbolic_shape.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

REGISTER_CPU_BINARY_OP("Less", RealTypes, formula::Less);
REGISTER_CPU_BINARY_OP("LessEqual", RealTypes, formula::LessEqual);
REGISTER_CPU_BINARY_OP("Greater", RealTypes, formula::Greater);
REGISTER_CPU_BINARY_OP("GreaterEqual", RealTypes, formula::GreaterEqual);

REGISTER_KERNEL_BUILDER(Name("LogicalAnd").Device(DEVICE_CPU),
                        BinaryOp<TypeList<bool>, formula::LogicalAnd>);
REGISTER_KERNEL_BUILDER(Name("LogicalOr").Device(DEVICE_CPU),
                        BinaryOp<TypeList<bool>, formula::LogicalOr>);

using EquatableTypes =
    JoinTypes<ArithmeticTypes, TypeList<bool, tstring, qint8, quint8, qint16, quint16, qint32>>;

// Unless the node asks for an error, tensors that do not broadcast are simply different.
template <typename Formula>
class EqualityOp final : public BinaryOp<EquatableTypes, Formula> {
 public:
  explicit EqualityOp(OpKernelConstruction* context)
      : BinaryOp<EquatableTypes, Formula>(context),
        must_broadcast_(context->attrs().at("incompatible_shape_error").b()) {}

  void Compute(OpKernelContext* context) override {
    const DimsView x = context->input(0).shape().dim_sizes();
    const DimsView y = context->input(1).shape().dim_sizes();
    if (must_broadcast_ || BroadcastDims(x, y).ok()) {
      BinaryOp<EquatableTypes, Formula>::Compute(context);
      return;
    }
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &output));
    *output->data<bool>() = std::is_same_v<Formula, formula::NotEqual>;
  }

 private:
  bool must_broadcast_;
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Equal", EquatableTypes, EqualityOp<formula::Equal>);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("NotEqual", EquatableTypes, EqualityOp<formula::NotEqual>);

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

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("ApproximateEqual", FloatTypes, ApproximateEqualOp);

}  // namespace
}  // namespace graphrun
