#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(NoNanTest, AZeroOnTheRightGivesZero) {
  const std::vector inputs = {Vector<float>({NAN, INFINITY, 6, 0}),
                              Vector<float>({0, -0.0, 2, NAN})};
  EXPECT_TENSOR(RunOp("DivNoNan", inputs), Vector<float>({0, 0, 3, NAN}));
  EXPECT_TENSOR(RunOp("MulNoNan", inputs), Vector<float>({0, 0, 12, NAN}));
}

TEST(NoNanTest, AZeroFactorWins) {
  const Tensor x = Vector<double>({0, 0, 2});
  const Tensor y = Vector<double>({0, NAN, 4});
  EXPECT_TENSOR(RunOp("Xdivy", {x, y}), Vector<double>({0, 0, 0.5}));
  EXPECT_TENSOR(RunOp("Xlogy", {x, y}), Vector<double>({0, 0, std::log(16)}));
  EXPECT_TENSOR(RunOp("Xlog1py", {x, y}), Vector<double>({0, 0, std::log(25)}));
}

}  // namespace
}  // namespace graphrun::test
