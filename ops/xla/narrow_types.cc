#include "ops/xla/narrow_types.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"

namespace graphrun::hlo {
namespace {

using stablehlo::ElementType;
using stablehlo::SmallFloat;

// Ties go up. The least power is a subnormal float, so this works on bits.
Value RoundedToPowerOfTwo(Value x) {
  constexpr double kLeast = 0x00400000;
  constexpr double kBeyond = 0x7f400000;
  const Value bits = AsSigned(x);
  const Value nearest = And(bits + kLeast, build::Like(0x7f800000, bits));
  const Value power = Select(Op("Greater", {bits, kLeast}), nearest, build::Like(kLeast, bits));
  const Value is_within = And(Op("Greater", {bits, 0.0}), Op("Less", {bits, kBeyond}));
  return Select(is_within, Bitcast(power, DT_FLOAT), build::Like(NAN, x));
}

Value RoundedToSmallFloat(Value x, const SmallFloat& format) {
  if (format.special == SmallFloat::Special::kPowersOfTwo) return RoundedToPowerOfTwo(x);
  const Value binade = Bitcast(And(AsSigned(x), Size(0x7f800000).In(x.builder())), DT_FLOAT);
  const Value step = Op("Maximum", {binade, std::ldexp(1.0, 1 - format.bias)}) *
                     std::ldexp(1.0, -format.mantissa_bits);
  Value rounded = Op("Rint", {x / step}) * step;
  if (format.special == SmallFloat::Special::kNanIsNegativeZero) {
    rounded = Select(Op("Equal", {rounded, 0.0}), build::Like(0, x), rounded);
  }
  const double largest = format.Largest();
  const double beyond = format.special == SmallFloat::Special::kAsInIeee ? INFINITY
                        : format.special == SmallFloat::Special::kNone   ? largest
                                                                         : NAN;
  return Select(Op("LessEqual", {Op("Abs", {rounded}), largest}), rounded,
                Op("Sign", {x}) * beyond);
}

Value ParameterOfGrid(const stablehlo::Quantization& grid, const std::vector<double>& numbers,
                      Value like, int rank) {
  const Value vector = build::Cast(
      like.builder().Constant(Tensor::FromValues<double>({std::ssize(numbers)}, numbers)),
      like.dtype());
  return grid.axis < 0 ? Reshape(vector, {}) : Aligned(vector, {grid.axis}, rank);
}

int BitsOfType(const ElementType& type) {
  if (type.small_float) return type.small_float->width();
  if (type.narrow_bits > 0) return type.narrow_bits;
  return type.carrier == DT_BOOL ? 1 : 8 * DataTypeSize(type.carrier);
}

Value LowBitsOf(Value words, int count) {
  return count >= 64 ? words : And(words, build::Like(std::ldexp(1.0, count) - 1, words));
}

// The upper half of a float tells all small floats apart.
Value CodesOfSmallFloats(Value x, const SmallFloat& format) {
  constexpr int kEntries = 1 << 16;
  std::vector<uint8> table(kEntries);
  for (int code = 0; code < 1 << format.width(); ++code) {
    const float value = format.ValueOf(static_cast<uint8_t>(code));
    const uint32_t upper = std::bit_cast<uint32_t>(value) >> 16;
    const bool is_signalling = format.special == SmallFloat::Special::kAsInIeee &&
                               ((code >> (format.mantissa_bits - 1)) & 1) == 0;
    if (std::isnan(value) && (is_signalling || table[upper] != 0)) continue;
    table[upper] = static_cast<uint8>(code);
  }
  const Value plain = Select(Op("IsNan", {x}), build::Like(NAN, x), x);
  const Value upper = build::Cast(Op("RightShift", {AsUnsigned(plain), 16.0}), DT_INT32);
  return Op("GatherV2", {Tensor::FromValues<uint8>({kEntries}, table), upper, 0});
}

// The bits of each element, in a uint64.
Value CodesOf(Value x, const ElementType& type) {
  if (type.small_float) x = CodesOfSmallFloats(x, *type.small_float);
  return LowBitsOf(build::Cast(x.dtype() == DT_BOOL ? x : AsUnsigned(x), DT_UINT64),
                   BitsOfType(type));
}

Value ElementsOfCodes(Value codes, const ElementType& type) {
  if (type.carrier == DT_BOOL) return build::Cast(codes, DT_BOOL);
  if (type.small_float) {
    std::vector<float> table(size_t{1} << BitsOfType(type));
    for (size_t code = 0; code < table.size(); ++code) {
      table[code] = type.small_float->ValueOf(static_cast<uint8_t>(code));
    }
    return Op("GatherV2", {Tensor::FromValues<float>({std::ssize(table)}, table),
                           build::Cast(codes, DT_INT32), 0});
  }
  const DataType word = stablehlo::IntegerTypeOfSize(DataTypeSize(type.carrier), false);
  return KeptTo(type, Bitcast(build::Cast(codes, word), type.carrier), 0);
}

}  // namespace

Value KeptTo(const stablehlo::ElementType& type, Value x, int rank) {
  if (type.quantization) {
    const stablehlo::Quantization& grid = *type.quantization;
    const Value steps = Op("Rint", {x / ParameterOfGrid(grid, grid.scales, x, rank) +
                                    ParameterOfGrid(grid, grid.zero_points, x, rank)});
    const Value raised = Op("Maximum", {Select(Op("IsNan", {steps}), build::Like(0, steps), steps),
                                        static_cast<double>(grid.lowest)});
    return Dequantized(type, Op("Minimum", {raised, static_cast<double>(grid.highest)}), rank);
  }
  if (type.small_float) return RoundedToSmallFloat(x, *type.small_float);
  if (type.narrow_bits == 0) return x;
  const double spare_bits = 8 - type.narrow_bits;
  return Op("RightShift", {Op("LeftShift", {x, spare_bits}), spare_bits});
}

Value Dequantized(const stablehlo::ElementType& type, Value stored, int rank) {
  const stablehlo::Quantization& grid = *type.quantization;
  const Value steps = build::Cast(stored, type.carrier);
  return (steps - ParameterOfGrid(grid, grid.zero_points, steps, rank)) *
         ParameterOfGrid(grid, grid.scales, steps, rank);
}

Value BitcastElements(Value x, const ElementType& from, const ElementType& to) {
  const int own = BitsOfType(from);
  const int wanted = BitsOfType(to);
  if (from.quantization || to.quantization) {
    throw BuildError(errors::Unimplemented("the bits of quantised types are not kept"));
  }
  if (from.is_exact() && to.is_exact() && own >= 8 && wanted >= 8) return Bitcast(x, to.carrier);
  const auto [narrow, wide] = std::minmax(own, wanted);
  Require(narrow > 0 && wide <= 64 && wide % narrow == 0, "cannot cast ", own, " bits to ", wanted);
  const Value shifts = build::Cast(Iota(x.builder(), wide / narrow) * narrow, DT_UINT64);
  Value codes = CodesOf(x, from);
  if (own < wanted) codes = Op("Sum", {Op("LeftShift", {codes, shifts}), -1});
  if (own > wanted) {
    codes = LowBitsOf(Op("RightShift", {Op("ExpandDims", {codes, -1}), shifts}), wanted);
  }
  return ElementsOfCodes(codes, to);
}

}  // namespace graphrun::hlo
