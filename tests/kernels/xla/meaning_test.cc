// Where an operation means something else in StableHLO than its nearest op does in TensorFlow.
#include <cmath>

#include "ops/xla/arithmetic.h"
#include "ops/xla/bits.h"
#include "ops/xla/indexing.h"
#include "ops/xla/matrices.h"
#include "ops/xla/random_bits.h"
#include "ops/xla/sort.h"
#include "ops/xla/windows.h"
#include "tests/kernels/xla/operation_test.h"

namespace graphrun::test {
namespace {

class StableHloMeaning : public XlaOperationTest {
 protected:
  StableHloMeaning() { hides_sizes_ = false; }

  testing::AssertionResult Gives(Value (*operation)(Value, Value), const Tensor& a, const Tensor& b,
                                 const Tensor& want) {
    return TensorsMatch(ResultOf({a, b}, [&](Inputs in) { return operation(in[0], in[1]); }), want);
  }

  Tensor MaximaOfPairs(const Tensor& x) {
    return ResultOf({x}, [](Inputs in) {
      const hlo::Window window = {.sizes = {2}, .strides = {2}};
      return hlo::ReduceWindow(in, {build::Like(-INFINITY, in[0])}, window,
                               Body("Maximum", {in[0], in[0]}))[0];
    });
  }

  static hlo::IndexingAxes SingleElements() {
    return {.collapsed = {0}, .indexed = {0}, .component_axis = 1};
  }
};

TEST_F(StableHloMeaning, IntegerDivisionTruncatesAndNeverFails) {
  const Tensor a = Vector<int32>({-7, 7, INT32_MIN});
  const Tensor b = Vector<int32>({2, 0, -1});
  EXPECT_TRUE(Gives(hlo::Divide, a, b, Vector<int32>({-3, -1, INT32_MIN})));
  EXPECT_TRUE(Gives(hlo::Remainder, a, b, Vector<int32>({-1, 7, 0})));
}

TEST_F(StableHloMeaning, AnIntegerMayHaveANegativeExponent) {
  EXPECT_TRUE(Gives(hlo::Power, Vector<int32>({2, 1, -1}), Scalar(-3), Vector<int32>({0, 1, -1})));
}

TEST_F(StableHloMeaning, LongShiftsShiftEverythingOut) {
  const Tensor counts = Vector<int32>({1, 32, -1});
  EXPECT_TRUE(Gives(hlo::ShiftLeft, Scalar(-3), counts, Vector<int32>({-6, 0, 0})));
  EXPECT_TRUE(Gives(hlo::ShiftRightLogical, Scalar(-1), counts, Vector<int32>({INT32_MAX, 0, 0})));
  EXPECT_TRUE(Gives(hlo::ShiftRightArithmetic, Scalar(-8), counts, Vector<int32>({-4, -1, -1})));
}

TEST_F(StableHloMeaning, ConversionToIntegersSaturates) {
  const Tensor got = ResultOf({Vector<float>({300, -300, NAN, -1.9F})},
                              [](Inputs in) { return hlo::Convert(in[0], DT_INT8); });
  EXPECT_TRUE(TensorsMatch(got, Vector<int8>({127, -128, 0, -1})));
}

TEST_F(StableHloMeaning, HalvesMayRoundAwayFromZero) {
  const Tensor got = ResultOf({Vector<float>({0.5F, -2.5F, std::nextafter(0.5F, 0.0F)})},
                              [](Inputs in) { return hlo::RoundAwayFromZero(in[0]); });
  EXPECT_TRUE(TensorsMatch(got, Vector<float>({1, -3, 0})));
}

TEST_F(StableHloMeaning, TheSignOfNegativeZeroIsItself) {
  const Tensor got = ResultOf({Scalar(-0.0F)}, [](Inputs in) { return hlo::Sign(in[0]); });
  EXPECT_TRUE(std::signbit(*got.data<float>()));
}

TEST_F(StableHloMeaning, ComplexNumbersAreOrderedByTheirRealPartsFirst) {
  EXPECT_TRUE(Gives(hlo::Maximum, Vector<complex64>({{1, 9}, {2, 3}}), Scalar(complex64(2, 0)),
                    Vector<complex64>({{2, 0}, {2, 3}})));
}

TEST_F(StableHloMeaning, GathersAndSlicesClampTheirIndices) {
  const auto gather = [](Value x, Value at) { return hlo::Gather(x, at, SingleElements(), {1}); };
  EXPECT_TRUE(Gives(gather, Iota({3}), Vector<int64>({-1, INT64_MAX}), Vector<float>({0, 2})));
  const auto slice = [](Value x, Value start) { return hlo::DynamicSlice(x, {start}, {2}); };
  EXPECT_TRUE(Gives(slice, Iota({3}), Scalar<uint32>(UINT32_MAX), Vector<float>({1, 2})));
}

TEST_F(StableHloMeaning, AScatterDropsWhatIsOutOfRange) {
  const auto scatter = [](Value x, Value at) {
    return hlo::Scatter({x}, at, {x}, SingleElements(), Body("AddV2", {x, x}))[0];
  };
  EXPECT_TRUE(Gives(scatter, Vector<float>({1, 2, 3}), Vector<int32>({-1, 0, 3}),
                    Vector<float>({3, 2, 3})));
}

TEST_F(StableHloMeaning, TopKPutsNanFirstAndZeroBeforeNegativeZeroAndTiesInOrder) {
  const Tensor order = ResultOf({Vector<float>({-0.0F, 1, NAN, 0, 1, -NAN})},
                                [](Inputs in) { return hlo::TopK(in[0], 6)[1]; });
  EXPECT_TRUE(TensorsMatch(order, Vector<int32>({2, 1, 4, 3, 0, 5})));
}

TEST_F(StableHloMeaning, AMaxPoolPassesOnNanAndMinusInfinity) {
  for (const DataType dtype : {DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE}) {
    const Tensor x = Numbers(dtype, {8}, {NAN, 1, 1, NAN, -INFINITY, -INFINITY, 1, 2});
    EXPECT_TRUE(TensorsMatch(MaximaOfPairs(x), Numbers(dtype, {4}, {NAN, NAN, -INFINITY, 2})));
  }
}

TEST_F(StableHloMeaning, AMaxPoolRunsAsMaxPool) {
  MaximaOfPairs(Iota({4}));
  EXPECT_NE(ops_.find(" MaxPool "), std::string::npos) << ops_;
}

TEST_F(StableHloMeaning, LuTakesMatricesThatAreSingularOrNotSquare) {
  const std::vector<Tensor> got = ResultsOf({Values<float>({3, 2}, {1, 2, 4, 8, 2, 4})},
                                            [](Inputs in) { return hlo::PivotedLu(in[0]); });
  EXPECT_TRUE(TensorsMatch(got[0], Values<float>({3, 2}, {4, 8, 0.25, 0, 0.5, 0})));
  EXPECT_TRUE(TensorsMatch(got[1], Vector<int32>({1, 1})));
}

// The published first blocks for a key and a counter of zero.
TEST_F(StableHloMeaning, RandomBitsAreThoseOfThreefryAndPhilox) {
  const auto draw = [this](hlo::BitGenerator generator, int count) {
    return ResultsOf({Vector<uint64>({0, 0})}, [=](Inputs in) {
      return hlo::RandomBits(generator, in[0], {count}, DT_UINT32);
    });
  };
  EXPECT_TRUE(TensorsMatch(draw(hlo::BitGenerator::kThreeFry, 2)[1],
                           Vector<uint32>({0x6b200159, 0x99ba4efe})));
  EXPECT_TRUE(TensorsMatch(draw(hlo::BitGenerator::kPhilox, 4)[1],
                           Vector<uint32>({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8})));
  EXPECT_TRUE(TensorsMatch(draw(hlo::BitGenerator::kPhilox, 5)[0], Vector<uint64>({0, 2})));
}

}  // namespace
}  // namespace graphrun::test
