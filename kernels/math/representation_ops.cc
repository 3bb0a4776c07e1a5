// Bitcast, and the kernels that make complex numbers or take them apart.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/complex.h"
#include "kernels/outputs.h"
#include "ops/array/bitcast_shapes.h"

namespace graphrun {
namespace {

// It copies, since the input need not be aligned for the new type.
class BitcastOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      BitcastShape(input.shape(), input.dtype(), output_type(0)));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    std::ranges::copy(input.tensor_data(), static_cast<char*>(output->data()));
  }
};

REGISTER_KERNEL_BUILDER(Name("Bitcast").Device(DEVICE_CPU), BitcastOp);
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
