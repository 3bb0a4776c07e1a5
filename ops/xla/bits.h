// XLA's operations on the bits of elements. They broadcast.
#ifndef GRAPHRUN_OPS_XLA_BITS_H_
#define GRAPHRUN_OPS_XLA_BITS_H_

#include "ops/xla/sizes.h"
#include "runtime/io/stablehlo/element_type.h"

namespace graphrun::hlo {

bool IsUnsigned(DataType dtype);

// Between types of different sizes, the last axis holds the parts of the larger.
Value Bitcast(Value x, DataType dtype);
Value AsSigned(Value x);
Value AsUnsigned(Value x);

// The largest number of the integer dtype of `like`.
Value Highest(Value like);

// For bools and integers.
Value And(Value a, Value b);
Value Or(Value a, Value b);
Value Xor(Value a, Value b);
Value Not(Value x);

// A count that is negative, or as large as the width, shifts everything out.
Value ShiftLeft(Value x, Value count);
Value ShiftRightLogical(Value x, Value count);
Value ShiftRightArithmetic(Value x, Value count);

Value PopulationCount(Value x);
Value CountLeadingZeros(Value x);

// Integers in the order -NaN, -infinity, ..., -0, +0, ..., infinity, NaN of floats. Bools become
// integers too, and integers stay.
Value InTotalOrder(Value x);

// As if converted to a float of these widths without subnormal numbers, and back.
Value ReducePrecision(Value x, int64_t exponent_bits, int64_t mantissa_bits);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_BITS_H_
