// The operations that act on each element alone.
#include "ops/xla/arithmetic.h"
#include "ops/xla/bits.h"
#include "ops/xla/idioms.h"
#include "ops/xla/instruction.h"
#include "ops/xla/narrow_types.h"
#include "ops/xla/reduce.h"

namespace graphrun::hlo {
namespace {

Value Part(const Instruction& in, size_t index) { return in.operands().at(index).value; }

template <auto kFormula>
constexpr Handler kUnary = {
    [](const Instruction& in) { return BroadcastLikeOperands(in, kFormula(Part(in, 0))); }, true};

template <auto kFormula>
constexpr Handler kBinary = {[](const Instruction& in) {
                               return BroadcastLikeOperands(in, kFormula(Part(in, 0), Part(in, 1)));
                             },
                             true};

// The operations that one op of ours does for all of their dtypes.
const std::map<std::string_view, const char*>& OpsByOperation() {
  static const auto* const ops = new std::map<std::string_view, const char*>{
      {"ceil", "Ceil"},        {"cosine", "Cos"},
      {"exponential", "Exp"},  {"exponential_minus_one", "Expm1"},
      {"floor", "Floor"},      {"is_finite", "IsFinite"},
      {"log", "Log"},          {"log_plus_one", "Log1p"},
      {"logistic", "Sigmoid"}, {"round_nearest_even", "Rint"},
      {"rsqrt", "Rsqrt"},      {"sine", "Sin"},
      {"sqrt", "Sqrt"},        {"tan", "Tan"},
      {"tanh", "Tanh"}};
  return *ops;
}

Arrays TranslateAsOp(const Instruction& in) {
  return BroadcastLikeOperands(in, Op(OpsByOperation().at(in.operation().name), {Part(in, 0)}));
}

Value Subtract(Value a, Value b) { return a - b; }

Value MakeComplex(Value real, Value imaginary) {
  return Op("Complex", {real, imaginary},
            {{"Tout", real.dtype() == DT_DOUBLE ? DT_COMPLEX128 : DT_COMPLEX64}});
}

// The carrier of a narrow integer has further bits.
int SpareBits(const Instruction& in) {
  const int bits = in.type().element.narrow_bits;
  return bits == 0 ? 0 : 8 - bits;
}

Value OwnBits(const Instruction& in) {
  const Value x = Part(in, 0);
  return SpareBits(in) == 0 ? x : And(x, build::Like(0xff >> SpareBits(in), x));
}

Arrays TranslatePopulationCount(const Instruction& in) {
  return BroadcastLikeOperands(in, PopulationCount(OwnBits(in)));
}

Arrays TranslateLeadingZeros(const Instruction& in) {
  const Value count = CountLeadingZeros(OwnBits(in));
  return BroadcastLikeOperands(in, SpareBits(in) == 0 ? count : count - SpareBits(in));
}

Arrays TranslateLogicalShift(const Instruction& in) {
  return BroadcastLikeOperands(in, ShiftRightLogical(OwnBits(in), Part(in, 1)));
}

Arrays TranslateCompare(const Instruction& in) {
  constexpr int64_t kTotalOrder = 2;
  const int64_t direction = in.Int("comparison_direction");
  Require(direction >= 0 && direction <= static_cast<int>(Comparison::kLess), "no such direction");
  const auto side = [&](size_t index) {
    return in.Int("compare_type") == kTotalOrder ? InTotalOrder(Part(in, index)) : Part(in, index);
  };
  return BroadcastLikeOperands(in, Compare(side(0), side(1), static_cast<Comparison>(direction)));
}

Arrays TranslateSelect(const Instruction& in) {
  if (Part(in, 0).rank() == 0) {
    const std::optional<int64_t> known = Size(build::Cast(Part(in, 0), DT_INT32)).known();
    if (known) return {in.operands().at(*known != 0 ? 1 : 2)};
  }
  const Value chosen = Select(Part(in, 0), Part(in, 1), Part(in, 2));
  const Value erfc = AsErfc(chosen);
  return BroadcastLikeOperands(in, erfc ? erfc : chosen);
}

Arrays TranslateDivide(const Instruction& in) {
  const Value softmax = AsSoftmax(Part(in, 0), Part(in, 1));
  return BroadcastLikeOperands(in, softmax ? softmax : Divide(Part(in, 0), Part(in, 1)));
}

// jnp.max takes the maximum with its initial value apart.
Arrays TranslateMaximum(const Instruction& in) {
  if (IsNeutral(Part(in, 0), Computation::Kind::kMaximum)) return {in.operands().at(1)};
  return BroadcastLikeOperands(in, Maximum(Part(in, 0), Part(in, 1)));
}

Arrays TranslateClamp(const Instruction& in) {
  return BroadcastLikeOperands(in, Minimum(Maximum(Part(in, 1), Part(in, 0)), Part(in, 2)));
}

// Quantised tensors are carried as the numbers that they stand for, so this serves those too.
Arrays TranslateConvert(const Instruction& in) {
  return BroadcastLikeOperands(in, Convert(Part(in, 0), in.dtype()));
}

Arrays TranslateBitcast(const Instruction& in) {
  return {
      BitcastElements(in.input(0), in.operation().operand_types.at(0)->element, in.type().element)};
}

Arrays TranslateReducePrecision(const Instruction& in) {
  return BroadcastLikeOperands(
      in, ReducePrecision(Part(in, 0), in.Int("exponent_bits"), in.Int("mantissa_bits")));
}

Arrays TranslateImaginaryPart(const Instruction& in) { return {ImaginaryPart(in.input(0))}; }

}  // namespace

Handlers ElementwiseHandlers() {
  Handlers handlers = {
      {"abs", kUnary<Abs>},
      {"add", kBinary<Add>},
      {"and", kBinary<And>},
      {"atan2", kBinary<Atan2>},
      {"bitcast_convert", {TranslateBitcast, true}},
      {"cbrt", kUnary<Cbrt>},
      {"clamp", {TranslateClamp, true}},
      {"compare", {TranslateCompare, true}},
      {"complex", kBinary<MakeComplex>},
      {"convert", {TranslateConvert, true}},
      {"count_leading_zeros", {TranslateLeadingZeros, true}},
      {"divide", {TranslateDivide, true}},
      {"imag", {TranslateImaginaryPart, true}},
      {"maximum", {TranslateMaximum, true}},
      {"minimum", kBinary<Minimum>},
      {"multiply", kBinary<Multiply>},
      {"negate", kUnary<Negate>},
      {"not", kUnary<Not>},
      {"or", kBinary<Or>},
      {"popcnt", {TranslatePopulationCount, true}},
      {"power", kBinary<Power>},
      {"real", kUnary<RealPart>},
      {"reduce_precision", {TranslateReducePrecision, true}},
      {"remainder", kBinary<Remainder>},
      {"round_nearest_afz", kUnary<RoundAwayFromZero>},
      {"select", {TranslateSelect, true}},
      {"shift_left", kBinary<ShiftLeft>},
      {"shift_right_arithmetic", kBinary<ShiftRightArithmetic>},
      {"shift_right_logical", {TranslateLogicalShift, true}},
      {"sign", kUnary<Sign>},
      {"subtract", kBinary<Subtract>},
      {"uniform_dequantize", {TranslateConvert, true}},
      {"uniform_quantize", {TranslateConvert, true}},
      {"xor", kBinary<Xor>},
  };
  for (const auto& [name, op] : OpsByOperation())
    handlers.emplace(name, Handler{TranslateAsOp, true});
  return handlers;
}

}  // namespace graphrun::hlo
