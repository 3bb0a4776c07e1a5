// The CPU kernels that make complex numbers or take them apart.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/complex.h"

namespace graphrun {
namespace {

REGISTER_KERNEL_BUILDER(
    Name("Conj").Device(DEVICE_CPU).TypeConstraint("T", ComplexTypes::kDataTypes),
    UnaryOp<ComplexTypes, formula::Conj>);

// Input and output have the same precision.
#define REGISTER_CONVERSION(op, In, Out, ...)                                          \
  REGISTER_KERNEL_BUILDER(                                                             \
      Name(op).Device(DEVICE_CPU).TypeConstraint<In>("T").TypeConstraint<Out>("Tout"), \
      __VA_ARGS__)
#define REGISTER_COMPLEX_TO_REAL(op, Formula)                               \
  REGISTER_CONVERSION(op, complex64, float, UnaryOp<ComplexTypes, Formula>) \
  REGISTER_CONVERSION(op, complex128, double, UnaryOp<ComplexTypes, Formula>)

REGISTER_CONVERSION("Complex", float, complex64, BinaryOp<FloatTypes, formula::Complex>);
REGISTER_CONVERSION("Complex", double, complex128, BinaryOp<FloatTypes, formula::Complex>);
REGISTER_COMPLEX_TO_REAL("Real", formula::Real);
REGISTER_COMPLEX_TO_REAL("Imag", formula::Imag);
REGISTER_COMPLEX_TO_REAL("Angle", formula::Angle);
REGISTER_COMPLEX_TO_REAL("ComplexAbs", formula::ComplexAbs);

}  // namespace
}  // namespace graphrun
