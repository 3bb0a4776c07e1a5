// The CPU kernels of the arithmetic ops with two inputs.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/binary.h"

namespace graphrun {
namespace {

using AddableTypes = JoinTypes<ArithmeticTypes, TypeList<tstring>>;
using SignedNumberTypes = JoinTypes<InexactTypes, SignedTypes>;
using WideRealTypes = JoinTypes<FloatTypes, TypeList<int32, int64>>;
using WideNumberTypes = JoinTypes<WideRealTypes, ComplexTypes>;

REGISTER_CPU_BINARY_OP("Add", AddableTypes, formula::Add, vector_math::Add);
REGISTER_CPU_BINARY_OP("AddV2", ArithmeticTypes, formula::Add, vector_math::Add);
REGISTER_CPU_BINARY_OP("Sub", ArithmeticTypes, formula::Sub, vector_math::Sub);
REGISTER_CPU_BINARY_OP("Mul", ArithmeticTypes, formula::Mul, vector_math::Mul);
REGISTER_CPU_BINARY_OP("Pow", SignedNumberTypes, formula::Pow, vector_math::Pow);
REGISTER_CPU_BINARY_OP("SquaredDifference", WideNumberTypes, formula::SquaredDifference,
                       vector_math::SquaredDifference);
REGISTER_CPU_BINARY_OP("Maximum", RealTypes, formula::Maximum, vector_math::Maximum);
REGISTER_CPU_BINARY_OP("Minimum", RealTypes, formula::Minimum, vector_math::Minimum);

REGISTER_CPU_BINARY_OP("Div", ArithmeticTypes, formula::Div, vector_math::Div);
REGISTER_CPU_BINARY_OP("RealDiv", InexactTypes, formula::Div, vector_math::Div);
REGISTER_CPU_BINARY_OP("TruncateDiv", RealTypes, formula::TruncateDiv);
REGISTER_CPU_BINARY_OP("FloorDiv", RealTypes, formula::FloorDiv);
REGISTER_CPU_BINARY_OP("Mod", WideRealTypes, formula::TruncateMod);
REGISTER_CPU_BINARY_OP("TruncateMod", WideRealTypes, formula::TruncateMod);
REGISTER_CPU_BINARY_OP("FloorMod", RealTypes, formula::FloorMod);

}  // namespace
}  // namespace graphrun
