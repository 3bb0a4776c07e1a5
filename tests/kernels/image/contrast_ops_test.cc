#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(AdjustContrastTest, EachChannelOfEachImageHasItsOwnMean) {
  for (const DataType dtype : {DT_HALF, DT_FLOAT}) {
    EXPECT_TENSOR(RunOp("AdjustContrastv2", {Iota({2, 1, 2, 2}, dtype), Scalar(2.0F)}),
                  Numbers(dtype, {2, 1, 2, 2}, {-1, 0, 3, 4, 3, 4, 7, 8}));
  }
  EXPECT_TENSOR(RunOp("AdjustContrastv2", {Iota({0, 2, 3}), Scalar(2.0F)}), Iota({0, 2, 3}));
  EXPECT_ERROR(OpStatus("AdjustContrastv2", {Iota({2, 2}), Scalar(2.0F)}), InvalidArgument,
               "images");
}

TEST(AdjustContrastTest, TheFirstVersionClampsAndGivesFloats) {
  EXPECT_TENSOR(RunOp("AdjustContrast",
                      {Iota({1, 3, 1}, DT_UINT8), Scalar(3.0F), Scalar(-1.0F), Scalar(3.5F)}),
                Values<float>({1, 3, 1}, {-1, 1, 3.5}));
}

}  // namespace
}  // namespace graphrun::test
