#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor Cast(const Tensor& x, DataType to, bool truncate = false) {
  return RunOp("Cast", {x}, {{"DstT", to}, {"Truncate", truncate}});
}

TEST(CastTest, EveryPairOfNumberTypes) {
  std::vector<double> values(600);  // More than one block.
  for (size_t i = 0; i < values.size(); ++i) values[i] = i % 127;
  const TensorShape shape = {2, 300};
  for (const DataType from : NumberTypes()) {
    const Tensor x = Numbers(from, shape, values);
    for (const DataType to : NumberTypes()) {
      EXPECT_TENSOR(Cast(x, to), Numbers(to, shape, values), 0) << StrCat("from ", from);
    }
    EXPECT_TENSOR(Cast(x, DT_BOOL), Numbers(DT_BOOL, shape, values));
    EXPECT_TENSOR(Cast(Vector({false, true}), from), Iota({2}, from));
  }
}

TEST(CastTest, WideIntegersKeepEveryBitAndNarrowOnesTheLowBits) {
  constexpr int64 kOdd = (int64{1} << 60) + 257;
  EXPECT_TENSOR(Cast(Scalar(kOdd), DT_UINT64), Scalar<uint64>(kOdd));
  EXPECT_TENSOR(Cast(Scalar(kOdd), DT_INT8), Scalar<int8>(1));
  EXPECT_TENSOR(Cast(Scalar<int8>(-1), DT_UINT64), Scalar(~uint64{0}));
  EXPECT_TENSOR(Cast(Scalar(~uint32{0}), DT_DOUBLE), Scalar(0x1p32 - 1), 0);
  EXPECT_TENSOR(Cast(Scalar(0x1.8p63), DT_UINT64), Scalar(uint64{3} << 62));
}

TEST(CastTest, FloatsRoundTowardZeroAndThoseThatDoNotFitActAsOnX86) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr int32 kLowest = std::numeric_limits<int32>::lowest();
  const Tensor x = Vector<float>({-1.9f, 300.5f, 3e9f, kNan});
  EXPECT_TENSOR(Cast(x, DT_INT32), Vector<int32>({-1, 300, kLowest, kLowest}));
  EXPECT_TENSOR(Cast(x, DT_UINT8), Vector<uint8>({255, 44, 0, 0}));
  EXPECT_TENSOR(Cast(x, DT_BOOL), Vector({true, true, true, true}));
}

TEST(CastTest, ComplexToBoolIgnoresTheImaginaryPart) {
  EXPECT_TENSOR(Cast(Vector<complex64>({{0, 1}, {2, 1}}), DT_BOOL), Vector({false, true}));
  EXPECT_TENSOR(Cast(Scalar(complex64(2, 1)), DT_COMPLEX128), Scalar(complex128(2, 1)));
}

TEST(CastTest, TruncateDropsDigits) {
  const Tensor x = Scalar(2 - 0x1p-20f);
  EXPECT_TENSOR(Cast(x, DT_HALF), Numbers(DT_HALF, {}, {2}), 0);
  EXPECT_TENSOR(Cast(x, DT_HALF, true), Numbers(DT_HALF, {}, {2 - 0x1p-10}), 0);
  EXPECT_TENSOR(Cast(x, DT_BFLOAT16, true), Numbers(DT_BFLOAT16, {}, {2 - 0x1p-7}), 0);
  EXPECT_TENSOR(Cast(Scalar(2 - 0x1p-40), DT_FLOAT, true), Scalar(2 - 0x1p-23f), 0);
}

TEST(CastTest, TruncateStillRoundsFromDoubleToBfloat16AndFromIntegers) {
  EXPECT_TENSOR(Cast(Scalar(2 - 0x1p-40), DT_BFLOAT16, true), Numbers(DT_BFLOAT16, {}, {2}), 0);
  EXPECT_TENSOR(Cast(Scalar((1 << 25) - 1), DT_FLOAT, true), Scalar(0x1p25f), 0);
}

TEST(CastTest, StringsCastOnlyToThemselves) {
  const Tensor text = Scalar<tstring>("1");
  EXPECT_TENSOR(Cast(text, DT_STRING), text);
  EXPECT_ERROR(OpStatus("Cast", {text}, {{"DstT", DT_FLOAT}}), Unimplemented, "string to float");
}

}  // namespace
}  // namespace graphrun::test
