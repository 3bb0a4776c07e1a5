// XLA's element-wise operations, where no one op has their meaning for every dtype. They broadcast.
#ifndef GRAPHRUN_OPS_XLA_ARITHMETIC_H_
#define GRAPHRUN_OPS_XLA_ARITHMETIC_H_

#include "ops/xla/sizes.h"

namespace graphrun::hlo {

Value Select(Value condition, Value if_true, Value if_false);

// For bools these are "or" and "and". Complex numbers are ordered by their real parts first.
Value Add(Value a, Value b);
Value Multiply(Value a, Value b);
Value Maximum(Value a, Value b);
Value Minimum(Value a, Value b);

// Integers round towards zero. Dividing by zero sets all bits, and leaves all as the remainder.
Value Divide(Value a, Value b);
Value Remainder(Value a, Value b);
Value Power(Value base, Value exponent);
Value Atan2(Value y, Value x);

Value Negate(Value x);
Value Abs(Value x);
Value Sign(Value x);
Value Cbrt(Value x);
Value RoundAwayFromZero(Value x);
Value RealPart(Value x);
Value ImaginaryPart(Value x);

// Floats become the nearest integer of the dtype towards zero, and NaN becomes 0.
Value Convert(Value x, DataType dtype);

enum class Comparison { kEqual, kNotEqual, kGreaterEqual, kGreater, kLessEqual, kLess };
Value Compare(Value a, Value b, Comparison comparison);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_ARITHMETIC_H_
