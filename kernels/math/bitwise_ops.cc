// The CPU kernels of the ops on the bits of integers.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/bitwise.h"

namespace graphrun {

REGISTER_KERNEL_BUILDER(Name("Invert").Device(DEVICE_CPU), UnaryOp<IntegerTypes, formula::Invert>);
REGISTER_KERNEL_BUILDER(Name("PopulationCount").Device(DEVICE_CPU),
                        UnaryOp<IntegerTypes, formula::PopulationCount>);
REGISTER_KERNEL_BUILDER(Name("BitwiseAnd").Device(DEVICE_CPU),
                        BinaryOp<IntegerTypes, formula::BitwiseAnd>);
REGISTER_KERNEL_BUILDER(Name("BitwiseOr").Device(DEVICE_CPU),
                        BinaryOp<IntegerTypes, formula::BitwiseOr>);
REGISTER_KERNEL_BUILDER(Name("BitwiseXor").Device(DEVICE_CPU),
                        BinaryOp<IntegerTypes, formula::BitwiseXor>);
REGISTER_KERNEL_BUILDER(Name("LeftShift").Device(DEVICE_CPU),
                        BinaryOp<IntegerTypes, formula::LeftShift>);
REGISTER_KERNEL_BUILDER(Name("RightShift").Device(DEVICE_CPU),
                        BinaryOp<IntegerTypes, formula::RightShift>);

}  // namespace graphrun
