// The CPU kernels of the activation functions.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/activation.h"

namespace graphrun {
namespace {

REGISTER_CPU_UNARY_OP("Relu", RealTypes, formula::Relu, vector_math::Relu);
REGISTER_CPU_UNARY_OP("Relu6", RealTypes, formula::Relu6, vector_math::Relu6);
REGISTER_CPU_UNARY_OP("Elu", FloatTypes, formula::Elu, vector_math::Elu);
REGISTER_CPU_UNARY_OP("Selu", FloatTypes, formula::Selu, vector_math::Selu);
REGISTER_CPU_UNARY_OP("Tanh", InexactTypes, formula::Tanh, vector_math::Tanh);
REGISTER_CPU_UNARY_OP("Sigmoid", InexactTypes, formula::Sigmoid, vector_math::Sigmoid);
REGISTER_CPU_UNARY_OP("Softplus", RealTypes, formula::Softplus, vector_math::Softplus);
REGISTER_CPU_UNARY_OP("Softsign", RealTypes, formula::Softsign);

void VectorLeakyRelu(formula::LeakyRelu formula, const float* in, float* out, int64_t n) {
  vector_math::LeakyRelu({in}, {&formula.alpha, /*repeats=*/true}, out, n);
}

class LeakyReluOp final : public UnaryOp<FloatTypes, formula::LeakyRelu, VectorLeakyRelu> {
 public:
  explicit LeakyReluOp(OpKernelConstruction* context)
      : UnaryOp(context, {.alpha = context->attrs().at("alpha").f()}) {}
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("LeakyRelu", FloatTypes, LeakyReluOp);

}  // namespace
}  // namespace graphrun
