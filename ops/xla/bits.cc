#include "ops/xla/bits.h"

#include <cmath>

namespace graphrun::hlo {
namespace {

using stablehlo::IntegerTypeOfSize;

int WidthOf(Value x) { return 8 * DataTypeSize(x.dtype()); }

// Of the integer dtype of `like`, which may be too wide for a double.
Value BitPattern(uint64_t bits, Value like) {
  return build::Cast(like.builder().Constant(Tensor::Scalar<uint64>(bits)), like.dtype());
}

Value Where(Value condition, Value if_true, Value if_false) {
  return Op("SelectV2", {condition, if_true, if_false});
}

Value ZeroUnlessWithinWidth(Value shifted, Value count) {
  const Value is_within = Op("Less", {AsUnsigned(count), static_cast<double>(WidthOf(count))});
  return Where(is_within, shifted, build::Like(0, shifted));
}

// Shifts by a constant are common in hashes and random generators, and need no guard.
bool IsWithinWidth(Value count) {
  if (count.rank() != 0) return false;
  const int64_t known = build::Cast(count, DT_INT64).integers().value_or(Dims{-1}).front();
  return known >= 0 && known < WidthOf(count);
}

int MantissaBitsOf(DataType dtype) {
  return dtype == DT_DOUBLE ? 52 : dtype == DT_FLOAT ? 23 : dtype == DT_HALF ? 10 : 7;
}

}  // namespace

bool IsUnsigned(DataType dtype) {
  return dtype == DT_UINT8 || dtype == DT_UINT16 || dtype == DT_UINT32 || dtype == DT_UINT64;
}

Value Bitcast(Value x, DataType dtype) {
  return x.dtype() == dtype ? x : Op("Bitcast", {x}, {{"type", dtype}});
}

Value AsSigned(Value x) { return Bitcast(x, IntegerTypeOfSize(DataTypeSize(x.dtype()), true)); }
Value AsUnsigned(Value x) { return Bitcast(x, IntegerTypeOfSize(DataTypeSize(x.dtype()), false)); }

Value Highest(Value like) {
  Require(DataTypeIsInteger(like.dtype()), "expected integers, found ", like.dtype());
  return BitPattern(UINT64_MAX >> (64 - WidthOf(like) + (IsUnsigned(like.dtype()) ? 0 : 1)), like);
}

Value And(Value a, Value b) {
  return Op(a.dtype() == DT_BOOL ? "LogicalAnd" : "BitwiseAnd", {a, b});
}
Value Or(Value a, Value b) { return Op(a.dtype() == DT_BOOL ? "LogicalOr" : "BitwiseOr", {a, b}); }
Value Xor(Value a, Value b) { return Op(a.dtype() == DT_BOOL ? "NotEqual" : "BitwiseXor", {a, b}); }
Value Not(Value x) { return Op(x.dtype() == DT_BOOL ? "LogicalNot" : "Invert", {x}); }

Value ShiftLeft(Value x, Value count) {
  const Value shifted = Op("LeftShift", {x, count});
  return IsWithinWidth(count) ? shifted : ZeroUnlessWithinWidth(shifted, count);
}

Value ShiftRightLogical(Value x, Value count) {
  const Value shifted = Bitcast(Op("RightShift", {AsUnsigned(x), AsUnsigned(count)}), x.dtype());
  return IsWithinWidth(count) ? shifted : ZeroUnlessWithinWidth(shifted, count);
}

Value ShiftRightArithmetic(Value x, Value count) {
  const Value bounded = Op("Minimum", {AsUnsigned(count), WidthOf(x) - 1.0});
  return Bitcast(Op("RightShift", {AsSigned(x), AsSigned(bounded)}), x.dtype());
}

Value PopulationCount(Value x) { return build::Cast(Op("PopulationCount", {x}), x.dtype()); }

// Copies the highest bit that is set into all below it.
Value CountLeadingZeros(Value x) {
  Value smeared = AsUnsigned(x);
  for (int shift = 1; shift < WidthOf(x); shift *= 2) {
    smeared = Or(smeared, Op("RightShift", {smeared, static_cast<double>(shift)}));
  }
  return build::Cast(PopulationCount(Not(smeared)), x.dtype());
}

// The bits of negative floats run the wrong way.
Value InTotalOrder(Value x) {
  if (x.dtype() == DT_BOOL) return build::Cast(x, DT_UINT8);
  if (!DataTypeIsFloating(x.dtype())) return x;
  const Value bits = AsSigned(x);
  return Where(Op("Less", {bits, 0.0}), Xor(bits, Highest(bits)), bits);
}

Value ReducePrecision(Value x, int64_t exponent_bits, int64_t mantissa_bits) {
  Require(DataTypeIsFloating(x.dtype()) && exponent_bits >= 1 && mantissa_bits >= 0,
          "cannot reduce ", x.dtype(), " to ", exponent_bits, " and ", mantissa_bits, " bits");
  const int own_mantissa = MantissaBitsOf(x.dtype());
  const int own_exponent = WidthOf(x) - 1 - own_mantissa;
  Value bits = AsUnsigned(x);
  const auto pattern = [&bits](uint64_t number) { return BitPattern(number, bits); };
  if (mantissa_bits < own_mantissa) {
    // Just under half of the last place that is kept, or a half if that is odd.
    const uint64_t dropped = own_mantissa - mantissa_bits;
    const uint64_t last_place = uint64_t{1} << dropped;
    const Value is_odd = And(Op("RightShift", {bits, pattern(dropped)}), pattern(1));
    bits = And(bits + is_odd + pattern(last_place / 2 - 1), pattern(~(last_place - 1)));
  }
  if (exponent_bits < own_exponent) {
    const uint64_t all_ones = (uint64_t{1} << own_exponent) - 1;
    const uint64_t reach = (uint64_t{1} << (exponent_bits - 1)) - 1;
    const Value exponent = And(bits, pattern(all_ones << own_mantissa));
    const Value zero = And(bits, pattern(uint64_t{1} << (WidthOf(x) - 1)));
    const Value infinity = Or(zero, pattern(all_ones << own_mantissa));
    bits = Where(Op("Greater", {exponent, pattern((all_ones / 2 + reach) << own_mantissa)}),
                 infinity, bits);
    bits = Where(Op("LessEqual", {exponent, pattern((all_ones / 2 - reach) << own_mantissa)}), zero,
                 bits);
  }
  const Value nan = mantissa_bits > 0 ? x : build::Like(INFINITY, x);
  return Where(Op("NotEqual", {x, x}), nan, Bitcast(bits, x.dtype()));
}

}  // namespace graphrun::hlo
