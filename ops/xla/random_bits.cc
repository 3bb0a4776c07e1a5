// Both generators are from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#include "ops/xla/random_bits.h"

#include <array>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"

namespace graphrun::hlo {
namespace {

struct Draw {
  Value bits;
  Size num_blocks;  // By which the counter advances.
};

// Of uint64, as uint32 and with the low one first.
std::array<Value, 2> HalvesOf(Value words) {
  return {build::Cast(words, DT_UINT32), build::Cast(Op("RightShift", {words, 32.0}), DT_UINT32)};
}

// The blocks of Threefry-2x32-20 from `counter` on, as their two words.
std::array<Value, 2> ThreeFryBlocks(Value key, Value counter, const Size& count) {
  constexpr std::array<double, 8> kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr double kParity = 0x1bd11bda;
  const auto [low, high] = HalvesOf(key);
  const std::array keys = {low, high, Xor(Xor(low, high), build::Like(kParity, low))};
  auto [a, b] = HalvesOf(counter + build::Cast(Iota(key.builder(), count), DT_UINT64));
  for (int round = 0;; ++round) {
    if (round % 4 == 0) {
      const int injection = round / 4;
      a = a + keys[injection % 3];
      b = b + (keys[(injection + 1) % 3] + injection);
    }
    if (round == 20) return {a, b};
    const double rotation = kRotations[round % 8];
    a = a + b;
    b = Xor(a, Or(Op("LeftShift", {b, rotation}), Op("RightShift", {b, 32 - rotation})));
  }
}

// The words of a block are neighbours along the first axis of even size, or else the first longest.
Draw DrawThreeFryWords(Value key, Value counter, const Sizes& sizes) {
  Builder& builder = key.builder();
  const Value all = VectorOf(builder, Joined(sizes, {1}));
  const Value one = Size(1).In(builder);
  const Value merit = Select(Op("Equal", {And(all, one), 0}), Highest(all), all);
  const Value axis = Op("ArgMax", {merit, 0}, {{"output_type", DT_INT32}});
  const auto product_of = [&](const char* comparison) {
    const Value is_chosen = Op(comparison, {Iota(builder, std::ssize(sizes) + 1), axis});
    return Size(Op("Prod", {Select(is_chosen, all, one), 0}));
  };
  const Size before = product_of("Less");
  const Size along = product_of("Equal");
  const Size after = product_of("Greater");
  const Size pairs = (along + 1) / 2;
  const Size count = before * pairs * after;
  const auto [first, second] = ThreeFryBlocks(key, counter, count);
  const Sizes half = {before, pairs, after};
  const Value both = Op("Pack", {Reshape(first, half), Reshape(second, half)}, {{"axis", 2}});
  return {SliceAlong(Reshape(both, {before, pairs * 2, after}), 1, 0, along), count};
}

Draw DrawThreeFry(Value key, Value counter, const Sizes& sizes, bool is_wide) {
  if (!is_wide) return DrawThreeFryWords(key, counter, sizes);
  const Size count = Product(sizes);
  const auto [low, high] = ThreeFryBlocks(key, counter, count);
  return {Bitcast(Op("Pack", {low, high}, {{"axis", 1}}), DT_UINT64), count};
}

// TensorFlow's stream has the same layout.
Draw DrawPhilox(Value key, Value low, Value high, const Sizes& sizes, bool is_wide) {
  constexpr int kPhilox = 1;
  const int per_block = is_wide ? 2 : 4;
  const Size count = Product(sizes);
  const Value bits =
      Op("StatelessRandomUniformFullIntV2",
         {VectorOf(key.builder(), {count}), Op("Pack", {key}), Op("Pack", {low, high}), kPhilox},
         {{"dtype", is_wide ? DT_UINT64 : DT_UINT32}});
  return {bits, (count + (per_block - 1)) / per_block};
}

}  // namespace

Values RandomBits(BitGenerator generator, Value state, const Sizes& sizes, DataType dtype) {
  const bool is_philox = generator == BitGenerator::kPhilox;
  const int64_t length = RankOf(state) == 1 ? state.shape().dim_size(0) : 0;
  Require(state.dtype() == DT_UINT64 && (length == 2 || (length == 3 && is_philox)),
          "the state of the generator is ", state.dtype(), state.shape());
  Require(DataTypeIsInteger(dtype) || DataTypeIsFloating(dtype), "cannot draw bits as ", dtype);
  const bool is_wide = DataTypeSize(dtype) == 8;
  const Value key = Op("GatherV2", {state, 0, 0});
  const Value low = Op("GatherV2", {state, 1, 0});
  const Value high = length == 3 ? Op("GatherV2", {state, 2, 0}) : key;  // As XLA has it.
  const Draw draw = is_philox ? DrawPhilox(key, low, high, sizes, is_wide)
                              : DrawThreeFry(key, low, sizes, is_wide);

  const Value next_low = low + build::Cast(draw.num_blocks.In(state.builder()), DT_UINT64);
  std::vector<build::Operand> next = {key, next_low};
  if (length == 3) next.emplace_back(high + build::Cast(Op("Less", {next_low, low}), DT_UINT64));
  const DataType word = stablehlo::IntegerTypeOfSize(DataTypeSize(dtype), /*is_signed=*/false);
  return {Op("Pack", next), Bitcast(build::Cast(Reshape(draw.bits, sizes), word), dtype)};
}

}  // namespace graphrun::hlo
