// The CPU kernels of the circular and hyperbolic functions other than Sin, Cos and Tanh.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/trigonometry.h"

namespace graphrun {

REGISTER_CPU_UNARY_OP("Tan", InexactTypes, formula::Tan);
REGISTER_CPU_UNARY_OP("Asin", InexactTypes, formula::Asin);
REGISTER_CPU_UNARY_OP("Acos", InexactTypes, formula::Acos);
REGISTER_CPU_UNARY_OP("Atan", InexactTypes, formula::Atan);
REGISTER_CPU_BINARY_OP("Atan2", FloatTypes, formula::Atan2);

REGISTER_CPU_UNARY_OP("Sinh", InexactTypes, formula::Sinh);
REGISTER_CPU_UNARY_OP("Cosh", InexactTypes, formula::Cosh);
REGISTER_CPU_UNARY_OP("Asinh", InexactTypes, formula::Asinh);
REGISTER_CPU_UNARY_OP("Acosh", InexactTypes, formula::Acosh);
REGISTER_CPU_UNARY_OP("Atanh", InexactTypes, formula::Atanh);

}  // namespace graphrun
