// The GPU kernels of the element-wise ops with one input.
#include "kernels/formulas/activation.h"
#include "kernels/formulas/unary.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/register.h"

namespace graphrun::gpu {
namespace {

template <typename T, typename Formula>
Status ApplyUnary(OpKernelContext* context, Formula formula) {
  const Tensor& input = context->input(0);
  Map<decltype(formula(T())), T>(BackendOf(context), formula, input,
                                 OutputLike(context, {0}, input.shape()));
  return OkStatus();
}

template <typename T, typename Formula>
Status Unary(OpKernelContext* context) {
  return ApplyUnary<T>(context, Formula());
}

template <typename T>
Status LeakyRelu(OpKernelContext* context) {
  return ApplyUnary<T>(context, formula::LeakyRelu{AttrOf(*context, "alpha").f()});
}

#define REGISTER_UNARY(op, Formula) REGISTER_GPU_FUNCTION(Name(op), "T", Unary, formula::Formula)
REGISTER_UNARY("Neg", Neg);
REGISTER_UNARY("Abs", Abs);
REGISTER_UNARY("Sign", Sign);
REGISTER_UNARY("Square", Square);
REGISTER_UNARY("Reciprocal", Reciprocal);
REGISTER_UNARY("Inv", Reciprocal);
REGISTER_UNARY("Sqrt", Sqrt);
REGISTER_UNARY("Rsqrt", Rsqrt);
REGISTER_UNARY("Exp", Exp);
REGISTER_UNARY("Log", Log);
REGISTER_UNARY("Log1p", Log1p);
REGISTER_UNARY("Sin", Sin);
REGISTER_UNARY("Cos", Cos);
REGISTER_UNARY("Erf", Erf);
REGISTER_UNARY("Erfc", Erfc);
REGISTER_UNARY("Floor", Floor);
REGISTER_UNARY("Ceil", Ceil);
REGISTER_UNARY("Round", Round);
REGISTER_UNARY("IsNan", IsNan);
REGISTER_UNARY("IsInf", IsInf);
REGISTER_UNARY("IsFinite", IsFinite);
REGISTER_UNARY("Relu", Relu);
REGISTER_UNARY("Relu6", Relu6);
REGISTER_UNARY("Elu", Elu);
REGISTER_UNARY("Selu", Selu);
REGISTER_UNARY("Tanh", Tanh);
REGISTER_UNARY("Sigmoid", Sigmoid);
REGISTER_UNARY("Softplus", Softplus);
REGISTER_UNARY("Softsign", Softsign);
#undef REGISTER_UNARY
REGISTER_GPU_FUNCTION(Name("LeakyRelu"), "T", LeakyRelu);
REGISTER_KERNEL_BUILDER(Name("LogicalNot").Device(DEVICE_GPU),
                        FunctionKernel<Unary<bool, formula::LogicalNot>>);

}  // namespace
}  // namespace graphrun::gpu
