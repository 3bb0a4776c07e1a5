// The CPU kernels that carry a gradient back through an element-wise function, a bias or a
// broadcast.
#include <vector>

#include "kernels/cpu/elementwise_op.h"
#include "kernels/cpu/reduction.h"
#include "kernels/formulas/gradient.h"
#include "ops/math/elementwise_shapes.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

// Its inputs do not broadcast.
template <typename Types, typename Formula>
class GradientOp : public BinaryOp<Types, Formula> {
 public:
  using BinaryOp<Types, Formula>::BinaryOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, CheckSameShapes(context->input(0), context->input(1)));
    BinaryOp<Types, Formula>::Compute(context);
  }
};

class LeakyReluGradOp final : public GradientOp<FloatTypes, formula::LeakyReluGrad> {
 public:
  explicit LeakyReluGradOp(OpKernelConstruction* context)
      : GradientOp(context, {.alpha = context->attrs().at("alpha").f()}) {}
};

#define REGISTER_GRADIENT_KERNEL(op, Types, Formula) \
  REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO(op, Types, GradientOp<Types, Formula>)

REGISTER_GRADIENT_KERNEL("ReluGrad", RealTypes, formula::ReluGrad);
REGISTER_GRADIENT_KERNEL("Relu6Grad", RealTypes, formula::Relu6Grad);
REGISTER_GRADIENT_KERNEL("EluGrad", FloatTypes, formula::EluGrad);
REGISTER_GRADIENT_KERNEL("SeluGrad", FloatTypes, formula::SeluGrad);
REGISTER_GRADIENT_KERNEL("SoftplusGrad", FloatTypes, formula::SoftplusGrad);
REGISTER_GRADIENT_KERNEL("SoftsignGrad", FloatTypes, formula::SoftsignGrad);
REGISTER_GRADIENT_KERNEL("TanhGrad", InexactTypes, formula::TanhGrad);
REGISTER_GRADIENT_KERNEL("SigmoidGrad", InexactTypes, formula::SigmoidGrad);
REGISTER_GRADIENT_KERNEL("SqrtGrad", InexactTypes, formula::SqrtGrad);
REGISTER_GRADIENT_KERNEL("RsqrtGrad", InexactTypes, formula::RsqrtGrad);
REGISTER_GRADIENT_KERNEL("ReciprocalGrad", InexactTypes, formula::ReciprocalGrad);
REGISTER_GRADIENT_KERNEL("InvGrad", InexactTypes, formula::ReciprocalGrad);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("LeakyReluGrad", FloatTypes, LeakyReluGradOp);

class BiasAddGradOp final : public OpKernel {
 public:
  explicit BiasAddGradOp(OpKernelConstruction* context)
      : OpKernel(context),
        channels_first_(BiasIsChannelsFirst(node())),
        sum_(DispatchType<ArithmeticTypes>(FoldedType(input_type(0)), []<typename T>() {
          return MakeReducer<formula::Sum, T>();
        })) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& gradient = context->input(0);
    OP_REQUIRES_VALUE(const int axis, context,
                      BiasAxis(gradient.shape().dim_sizes(), {kUnknownDim}, channels_first_));
    AxisMask reduced(gradient.dims(), true);
    reduced[axis] = false;
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {gradient.dim_size(axis)}, &output));
    OP_REQUIRES_OK(context, Reduce(context, sum_, gradient, reduced, output));
  }

 private:
  bool channels_first_;
  Reducer sum_;
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("BiasAddGrad", ArithmeticTypes, BiasAddGradOp);

// The base of the kernels whose inputs spell two shapes that must broadcast.
class ShapePairOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) final {
    std::array<Dims, 2> shapes;
    for (int i = 0; i < 2; ++i) {
      const Tensor& input = context->input(i);
      shapes[i] = IntegerValues(input);
      const auto is_negative = [](int64_t size) { return size < 0; };
      OP_REQUIRES(context, input.dims() == 1 && std::ranges::none_of(shapes[i], is_negative),
                  errors::InvalidArgument("input ", i, " must be a vector of sizes, found ", input,
                                          " with elements [", StrJoin(shapes[i], ","), "]"));
    }
    OP_REQUIRES_VALUE(const Dims joint, context, BroadcastDims(shapes[0], shapes[1]));
    for (int i = 0; i < num_outputs(); ++i) {
      const Dims values = Result(shapes[i], shapes[1 - i], joint);
      Tensor* output = nullptr;
      OP_REQUIRES_OK(context, context->allocate_output(i, {std::ssize(values)}, &output));
      DispatchType<TypeList<int32, int64>>(
          output->dtype(), [&]<typename T>() { std::ranges::copy(values, output->data<T>()); });
    }
  }

 private:
  // The output that goes with the input `own`.
  virtual Dims Result(const Dims& own, const Dims& other, const Dims& joint) const = 0;
};

class BroadcastArgsOp final : public ShapePairOp {
  using ShapePairOp::ShapePairOp;

  Dims Result(const Dims& /*own*/, const Dims& /*other*/, const Dims& joint) const override {
    return joint;
  }
};

// The axes that an operand's gradient is summed over. Unless the shapes are equal, TensorFlow also
// lists those where both have size 1.
class BroadcastGradientArgsOp final : public ShapePairOp {
  using ShapePairOp::ShapePairOp;

  Dims Result(const Dims& own, const Dims& other, const Dims& joint) const override {
    Dims axes;
    if (own == other) return axes;
    const int64_t missing = std::ssize(joint) - std::ssize(own);
    for (int64_t axis = 0; axis < std::ssize(joint); ++axis) {
      if (axis < missing || own[axis - missing] == 1) axes.push_back(axis);
    }
    return axes;
  }
};

REGISTER_KERNEL_BUILDER(Name("BroadcastArgs").Device(DEVICE_CPU), BroadcastArgsOp);
REGISTER_KERNEL_BUILDER(Name("BroadcastGradientArgs").Device(DEVICE_CPU), BroadcastGradientArgsOp);

}  // namespace
}  // namespace graphrun
