// The CPU kernels of the products and quotients that are 0 where one operand is.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/no_nan.h"

namespace graphrun {
namespace {

REGISTER_CPU_BINARY_OP("DivNoNan", InexactTypes, formula::DivNoNan);
REGISTER_CPU_BINARY_OP("MulNoNan", InexactTypes, formula::MulNoNan);
REGISTER_CPU_BINARY_OP("Xdivy", InexactTypes, formula::Xdivy);
REGISTER_CPU_BINARY_OP("Xlogy", InexactTypes, formula::Xlogy);
REGISTER_CPU_BINARY_OP("Xlog1py", InexactTypes, formula::Xlog1py);

}  // namespace
}  // namespace graphrun
