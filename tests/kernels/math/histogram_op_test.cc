#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(HistogramTest, TheOuterBinsTakeWhatIsOutside) {
  const Tensor range = Vector<float>({0, 6});
  const Tensor values = Values<float>({2, 3}, {-INFINITY, 0, 2, 3.9, 6, INFINITY});
  EXPECT_TENSOR(RunOp("HistogramFixedWidth", {values, range, Scalar(3)}), Vector<int32>({2, 2, 2}));
  EXPECT_ERROR(OpStatus("HistogramFixedWidth", {values, range, Scalar(0)}), InvalidArgument,
               "nbins");
  EXPECT_ERROR(OpStatus("HistogramFixedWidth", {Scalar(NAN), range, Scalar(3)}), InvalidArgument,
               "NaN");
  EXPECT_ERROR(OpStatus("HistogramFixedWidth", {values, Vector<float>({1, 1}), Scalar(3)}),
               InvalidArgument, "must increase");
}

TEST(HistogramTest, AFloatIsPlacedInDoubleAsInTensorFlow) {
  EXPECT_TENSOR(RunOp("HistogramFixedWidth", {Scalar(-1e-9F), Vector<float>({-4, 4}), Scalar(2)}),
                Vector<int32>({1, 0}));
}

}  // namespace
}  // namespace graphrun::test
