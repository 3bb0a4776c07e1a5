// The CPU kernels of the math ops with one input.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/unary.h"

namespace graphrun {
namespace {

using SignedRealTypes = JoinTypes<FloatTypes, SignedTypes>;
using SignedNumberTypes = JoinTypes<SignedRealTypes, ComplexTypes>;

REGISTER_CPU_UNARY_OP("Neg", SignedNumberTypes, formula::Neg, vector_math::Neg);
REGISTER_CPU_UNARY_OP("Abs", SignedRealTypes, formula::Abs, vector_math::Abs);
REGISTER_CPU_UNARY_OP("Sign", SignedNumberTypes, formula::Sign);
REGISTER_CPU_UNARY_OP("Square", ArithmeticTypes, formula::Square, vector_math::Square);
REGISTER_CPU_UNARY_OP("Reciprocal", InexactTypes, formula::Reciprocal, vector_math::Reciprocal);
REGISTER_CPU_UNARY_OP("Inv", InexactTypes, formula::Reciprocal, vector_math::Reciprocal);
REGISTER_CPU_UNARY_OP("Sqrt", InexactTypes, formula::Sqrt, vector_math::Sqrt);
REGISTER_CPU_UNARY_OP("Rsqrt", InexactTypes, formula::Rsqrt, vector_math::Rsqrt);

REGISTER_CPU_UNARY_OP("Exp", InexactTypes, formula::Exp, vector_math::Exp);
REGISTER_CPU_UNARY_OP("Log", InexactTypes, formula::Log, vector_math::Log);
REGISTER_CPU_UNARY_OP("Expm1", InexactTypes, formula::Expm1);
REGISTER_CPU_UNARY_OP("Log1p", InexactTypes, formula::Log1p, vector_math::Log1p);
REGISTER_CPU_UNARY_OP("Sin", InexactTypes, formula::Sin, vector_math::Sin);
REGISTER_CPU_UNARY_OP("Cos", InexactTypes, formula::Cos, vector_math::Cos);
REGISTER_CPU_UNARY_OP("Erf", FloatTypes, formula::Erf, vector_math::Erf);
REGISTER_CPU_UNARY_OP("Erfc", FloatTypes, formula::Erfc, vector_math::Erfc);

REGISTER_CPU_UNARY_OP("Floor", FloatTypes, formula::Floor, vector_math::Floor);
REGISTER_CPU_UNARY_OP("Ceil", FloatTypes, formula::Ceil, vector_math::Ceil);
REGISTER_CPU_UNARY_OP("Round", SignedRealTypes, formula::Round, vector_math::Round);
REGISTER_CPU_UNARY_OP("Rint", SignedRealTypes, formula::Round, vector_math::Round);

REGISTER_CPU_UNARY_OP("IsNan", FloatTypes, formula::IsNan);
REGISTER_CPU_UNARY_OP("IsInf", FloatTypes, formula::IsInf);
REGISTER_CPU_UNARY_OP("IsFinite", FloatTypes, formula::IsFinite);
REGISTER_KERNEL_BUILDER(Name("LogicalNot").Device(DEVICE_CPU),
                        UnaryOp<TypeList<bool>, formula::LogicalNot>);

}  // namespace
}  // namespace graphrun
