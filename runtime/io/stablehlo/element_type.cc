#include "runtime/io/stablehlo/element_type.h"

#include <bit>
#include <cmath>
#include <limits>
#include <map>

namespace graphrun::stablehlo {

float SmallFloat::ValueOf(uint8_t code) const {
  const int sign_bit = 1 << (exponent_bits + mantissa_bits);
  const int magnitude = code & (sign_bit - 1);
  const int exponent = magnitude >> mantissa_bits;
  const int mantissa = magnitude & ((1 << mantissa_bits) - 1);
  const float sign = (code & sign_bit) != 0 ? -1 : 1;
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  if (special == Special::kPowersOfTwo) return code == 0xff ? kNan : std::ldexp(1.0F, code - bias);
  if (special == Special::kAsInIeee && exponent == (1 << exponent_bits) - 1) {
    return mantissa == 0 ? sign * std::numeric_limits<float>::infinity() : kNan;
  }
  if (special == Special::kNanIsAllOnes && magnitude == sign_bit - 1) return kNan;
  if (special == Special::kNanIsNegativeZero && code == sign_bit) return kNan;
  const int significand = exponent == 0 ? 2 * mantissa : mantissa + (1 << mantissa_bits);
  return sign * std::ldexp(static_cast<float>(significand), exponent - bias - mantissa_bits);
}

float SmallFloat::Largest() const {
  auto code = static_cast<uint8_t>((1 << (exponent_bits + mantissa_bits)) - 1);
  while (!std::isfinite(ValueOf(code))) --code;
  return ValueOf(code);
}

DataType IntegerTypeOfSize(size_t bytes, bool is_signed) {
  constexpr DataType kSigned[] = {DT_INT8, DT_INT16, DT_INT32, DT_INT64};
  constexpr DataType kUnsigned[] = {DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64};
  return (is_signed ? kSigned : kUnsigned)[std::countr_zero(bytes) % 4];
}

std::optional<ElementType> PlainElementType(uint64_t code) {
  using enum SmallFloat::Special;
  const auto small = [](SmallFloat format) { return ElementType{DT_FLOAT, 0, format}; };
  static const auto* const types = new std::map<uint64_t, ElementType>{
      {0, {DT_BOOL}},
      {2, {DT_BFLOAT16}},
      {3, {DT_HALF}},
      {4, {DT_FLOAT}},
      {5, {DT_DOUBLE}},
      {6, small({4, 3, 7, kNanIsAllOnes})},
      {7, small({5, 2, 15, kAsInIeee})},
      {9, {DT_INT64}},  // An index.
      {10, {DT_INT8, 4}},
      {11, {DT_INT8}},
      {12, {DT_INT16}},
      {13, {DT_INT32}},
      {14, {DT_INT64}},
      {15, {DT_UINT8, 4}},
      {16, {DT_UINT8}},
      {17, {DT_UINT16}},
      {18, {DT_UINT32}},
      {19, {DT_UINT64}},
      {27, small({4, 3, 8, kNanIsNegativeZero})},
      {28, small({5, 2, 16, kNanIsNegativeZero})},
      {29, small({4, 3, 11, kNanIsNegativeZero})},
      {31, {DT_INT8, 2}},
      {32, {DT_UINT8, 2}},
      {35, small({4, 3, 7, kAsInIeee})},
      {36, small({3, 4, 3, kAsInIeee})},
      {37, small({2, 1, 1, kNone})},
      {38, small({2, 3, 1, kNone})},
      {39, small({3, 2, 3, kNone})},
      {40, small({8, 0, 127, kPowersOfTwo})},
  };
  const auto found = types->find(code);
  return found == types->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace graphrun::stablehlo
