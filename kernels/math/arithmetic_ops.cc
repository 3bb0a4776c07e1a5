// The CPU kernels of the arithmetic ops with two inputs.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/binary.h"
#include "runtime/core/float16.h"

namespace graphrun {
namespace {

using AddableTypes = JoinTypes<ArithmeticTypes, TypeList<tstring>>;
using PowerTypes = JoinTypes<InexactTypes, SignedTypes>;
using WideRealTypes = JoinTypes<FloatTypes, TypeList<int32, int64>>;
using WideNumberTypes = JoinTypes<WideRealTypes, ComplexTypes>;

REGISTER_CPU_BINARY_OP("Add", AddableTypes, formula::Add, vector_math::Add);
REGISTER_CPU_BINARY_OP("AddV2", ArithmeticTypes, formula::Add, vector_math::Add);
REGISTER_CPU_BINARY_OP("Sub", ArithmeticTypes, formula::Sub, vector_math::Sub);
REGISTER_CPU_BINARY_OP("Mul", ArithmeticTypes, formula::Mul, vector_math::Mul);
REGISTER_CPU_BINARY_OP("Pow", PowerTypes, formula::Pow, vector_math::Pow);
REGISTER_CPU_BINARY_OP("SquaredDifference", WideNumberTypes, formula::SquaredDifference,
                       vector_math::SquaredDifference);
REGISTER_CPU_BINARY_OP("Maximum", RealTypes, formula::Maximum, vector_math::Maximum);
REGISTER_CPU_BINARY_OP("Minimum", RealTypes, formula::Minimum, vector_math::Minimum);
REGISTER_KERNEL_BUILDER(Name("NextAfter").Device(DEVICE_CPU),
                        BinaryOp<FloatTypes, formula::NextAfter>);

REGISTER_CPU_BINARY_OP("Div", ArithmeticTypes, formula::Div, vector_math::Div);
REGISTER_CPU_BINARY_OP("RealDiv", InexactTypes, formula::Div, vector_math::Div);
REGISTER_CPU_BINARY_OP("Mod", WideRealTypes, formula::TruncateMod);
REGISTER_CPU_BINARY_OP("TruncateMod", WideRealTypes, formula::TruncateMod);
REGISTER_CPU_BINARY_OP("FloorMod", RealTypes, formula::FloorMod);

// FloorDiv and TruncateDiv for half and bfloat16. The quotient is rounded to that type before it is
// made whole, which can change the result by one, so BinaryOp will not do.
template <typename Formula>
class Float16WholeDivisionOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const DataType dtype = output_type(0);
    const auto divide = [](const Stretch& s) {
      vector_math::Div(s.input<float>(0), s.input<float>(1), s.output<float>(), s.size);
    };
    const auto make_whole = [](const Stretch& s) {
      const float one = 1;
      MapWide(s.size, Formula(), s.output<float>(), s.input<float>(0), Operand<float>{&one, true});
    };
    const auto loop = [&](const Stretch& stretch) {
      RunStretchViaFloat(dtype, /*inputs=*/2, /*is_predicate=*/false, stretch, divide);
      const Stretch quotients = {.inputs = {stretch.destination},
                                 .destination = stretch.destination,
                                 .size = stretch.size};
      RunStretchViaFloat(dtype, /*inputs=*/1, /*is_predicate=*/false, quotients, make_whole);
    };
    OP_REQUIRES_OK(context, ComputeElementwise(context, /*cycles_per_element=*/2, loop));
  }
};

#define REGISTER_WHOLE_DIVISION(op, Formula)                                                      \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU).TypeConstraint("T", RealTypes::kDataTypes), \
                          BinaryOp<RealTypes, Formula>)                                           \
  REGISTER_KERNEL_BUILDER(                                                                        \
      Name(op).Device(DEVICE_CPU).TypeConstraint("T", Float16Types::kDataTypes),                  \
      Float16WholeDivisionOp<Formula>)

REGISTER_WHOLE_DIVISION("TruncateDiv", formula::TruncateDiv);
REGISTER_WHOLE_DIVISION("FloorDiv", formula::FloorDiv);

}  // namespace
}  // namespace graphrun
