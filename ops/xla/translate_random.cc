// The operations that draw random numbers.
#include "ops/xla/instruction.h"
#include "ops/xla/random_bits.h"

namespace graphrun::hlo {
namespace {

// XLA's default on a CPU is Philox. The dynamic form has the sizes as an operand.
Arrays TranslateBitGenerator(const Instruction& in) {
  constexpr int64_t kThreeFry = 1;
  const stablehlo::Type& type = *TensorTypes(in.operation().result_types).at(1);
  return ArraysOf(RandomBits(
      in.Int("rng_algorithm") == kThreeFry ? BitGenerator::kThreeFry : BitGenerator::kPhilox,
      in.input(0), in.num_inputs() > 1 ? ElementsOf(in.input(1)) : in.result_sizes(1),
      CarrierOf(type)));
}

// The operands are two bounds, or a mean and a deviation, and then the sizes.
Arrays TranslateRng(const Instruction& in) {
  constexpr int64_t kUniform = 1;
  const Value a = in.input(0);
  const Value b = in.input(1);
  const Value sizes = VectorOf(in.builder(), ElementsOf(in.input(2)));
  if (in.Int("rng_distribution") != kUniform) {
    return {a + b * Op("RandomStandardNormal", {sizes}, {{"dtype", in.dtype()}})};
  }
  if (DataTypeIsFloating(in.dtype())) {
    return {a + (b - a) * Op("RandomUniform", {sizes}, {{"dtype", in.dtype()}})};
  }
  const Value whole =
      Op("RandomUniformInt", {sizes, build::Cast(a, DT_INT64), build::Cast(b, DT_INT64)});
  return {build::Cast(whole, in.dtype())};
}

}  // namespace

Handlers RandomHandlers() {
  return {{"rng", {TranslateRng}}, {"rng_bit_generator", {TranslateBitGenerator}}};
}

}  // namespace graphrun::hlo
