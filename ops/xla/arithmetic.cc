#include "ops/xla/arithmetic.h"

#include <cmath>
#include <complex>

#include "ops/xla/bits.h"

namespace graphrun::hlo {
namespace {

using build::Cast;
using build::Like;

bool IsComplex(Value x) { return DataTypeIsComplex(x.dtype()); }
bool IsInteger(Value x) { return DataTypeIsInteger(x.dtype()); }
Value Equals(Value x, double number) { return Op("Equal", {x, number}); }
Value IsNegative(Value x) { return Op("Less", {x, 0.0}); }
Value IsOdd(Value x) { return Equals(Op("BitwiseAnd", {x, 1.0}), 1); }

bool IsPositiveConstant(Value x) {
  return x.rank() == 0 && Cast(x, DT_INT64).integers().value_or(Dims{0}).front() > 0;
}

Value PowerOfIntegers(Value base, Value exponent) {
  const Value signed_base = AsSigned(base);
  const Value is_high = IsNegative(AsSigned(exponent));
  // Powers of an odd number repeat long before the highest bit of the exponent counts.
  const Value low_bits = Op("BitwiseAnd", {AsSigned(exponent), Highest(signed_base)});
  const Value power = Bitcast(Op("Pow", {signed_base, low_bits}), base.dtype());
  const Value stays = IsUnsigned(base.dtype()) ? IsOdd(base) : Equals(Op("Abs", {base}), 1);
  return Select(Op("LogicalAnd", {is_high, Op("LogicalNot", {stays})}), Like(0, base), power);
}

}  // namespace

Value Select(Value condition, Value if_true, Value if_false) {
  return Op("SelectV2", {condition, if_true, if_false});
}

Value Add(Value a, Value b) { return a.dtype() == DT_BOOL ? Or(a, b) : a + b; }
Value Multiply(Value a, Value b) { return a.dtype() == DT_BOOL ? And(a, b) : a * b; }

Value Maximum(Value a, Value b) {
  if (IsComplex(a)) return Select(Compare(a, b, Comparison::kGreaterEqual), a, b);
  return a.dtype() == DT_BOOL ? Or(a, b) : Op("Maximum", {a, b});
}

Value Minimum(Value a, Value b) {
  if (IsComplex(a)) return Select(Compare(a, b, Comparison::kLessEqual), a, b);
  return a.dtype() == DT_BOOL ? And(a, b) : Op("Minimum", {a, b});
}

Value Divide(Value a, Value b) {
  if (!IsInteger(a)) return a / b;
  if (IsPositiveConstant(b)) return Op("TruncateDiv", {a, b});
  const Value is_zero = Equals(b, 0);
  const Value quotient = Op("TruncateDiv", {a, Select(is_zero, Like(1, b), b)});
  return Select(is_zero, Not(Like(0, a)), quotient);
}

Value Remainder(Value a, Value b) {
  return IsInteger(a) ? a - Divide(a, b) * b : Op("TruncateMod", {a, b});
}

Value Power(Value base, Value exponent) {
  if (IsInteger(base)) return PowerOfIntegers(base, exponent);
  const Value power = Op("Pow", {base, exponent});
  return IsComplex(base) ? Select(Equals(exponent, 0), Like(1, base), power) : power;
}

Value Atan2(Value y, Value x) {
  if (!IsComplex(y)) return Op("Atan2", {y, x});
  const Value i = Cast(y.builder().Constant(Tensor::Scalar(std::complex<double>(0, 1))), y.dtype());
  return -i * Op("Log", {(x + i * y) / Op("Sqrt", {x * x + y * y})});
}

Value Negate(Value x) { return IsUnsigned(x.dtype()) ? 0 - x : -x; }

Value Abs(Value x) {
  if (IsComplex(x)) return Op("ComplexAbs", {x}, {{"Tout", RealPart(x).dtype()}});
  return IsUnsigned(x.dtype()) ? x : Op("Abs", {x});
}

// A zero keeps its sign.
Value Sign(Value x) {
  if (IsUnsigned(x.dtype())) return Op("Minimum", {x, 1.0});
  return IsInteger(x) ? Op("Sign", {x}) : Select(Equals(x, 0), x, Op("Sign", {x}));
}

// A third is too inexact in 16 bits.
Value Cbrt(Value x) {
  if (IsComplex(x)) return Op("Pow", {x, 1.0 / 3});
  const Value wide = Cast(x, x.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT);
  return Cast(Sign(wide) * Op("Pow", {Abs(wide), 1.0 / 3}), x.dtype());
}

// Adding a half first would round up the number just below it.
Value RoundAwayFromZero(Value x) {
  const Value whole = Op("Floor", {Abs(x)});
  return Sign(x) * (whole + Cast(Op("GreaterEqual", {Abs(x) - whole, 0.5}), x.dtype()));
}

Value RealPart(Value x) {
  if (!IsComplex(x)) return x;
  return Op("Real", {x}, {{"Tout", x.dtype() == DT_COMPLEX64 ? DT_FLOAT : DT_DOUBLE}});
}

Value ImaginaryPart(Value x) {
  return IsComplex(x) ? Op("Imag", {x}, {{"Tout", RealPart(x).dtype()}}) : build::ZerosLike(x);
}

Value Convert(Value x, DataType dtype) {
  if (!DataTypeIsComplex(dtype) && dtype != DT_BOOL) x = RealPart(x);
  if (!DataTypeIsFloating(x.dtype()) || !DataTypeIsInteger(dtype)) return Cast(x, dtype);
  if (x.dtype() != DT_DOUBLE) x = Cast(x, DT_FLOAT);
  const bool is_unsigned = IsUnsigned(dtype);
  const double beyond = std::ldexp(1.0, 8 * DataTypeSize(dtype) - (is_unsigned ? 0 : 1));
  const Value is_high = Op("GreaterEqual", {x, beyond});
  const Value within = Select(Op("Less", {x, beyond}), x, Like(0, x));
  const Value cast = Cast(Op("Maximum", {within, is_unsigned ? 0.0 : -beyond}), dtype);
  return Select(is_high, Highest(cast), cast);
}

Value Compare(Value a, Value b, Comparison comparison) {
  constexpr const char* kOps[] = {"Equal",   "NotEqual",  "GreaterEqual",
                                  "Greater", "LessEqual", "Less"};
  const char* const op = kOps[static_cast<int>(comparison)];
  if (comparison == Comparison::kEqual || comparison == Comparison::kNotEqual)
    return Op(op, {a, b});
  if (a.dtype() == DT_BOOL) return Op(op, {Cast(a, DT_UINT8), Cast(b, DT_UINT8)});
  if (!IsComplex(a)) return Op(op, {a, b});
  return Select(Op("Equal", {RealPart(a), RealPart(b)}),
                Op(op, {ImaginaryPart(a), ImaginaryPart(b)}), Op(op, {RealPart(a), RealPart(b)}));
}

}  // namespace graphrun::hlo
