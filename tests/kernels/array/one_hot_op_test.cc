#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(OneHotTest, LeavesRowsOutOfRangeOff) {
  const std::vector inputs = {Vector({1, -1, 0}), Scalar(2), Scalar<tstring>("x"),
                              Scalar<tstring>("o")};
  EXPECT_TENSOR(RunOp("OneHot", inputs), Values<tstring>({3, 2}, {"o", "x", "o", "o", "x", "o"}));
  EXPECT_TENSOR(RunOp("OneHot", inputs, {{"axis", 0}}),
                Values<tstring>({2, 3}, {"o", "o", "x", "x", "o", "o"}));
  EXPECT_ERROR(OpStatus("OneHot", inputs, {{"axis", 2}}), InvalidArgument, "axis");
  EXPECT_ERROR(OpStatus("OneHot", {Vector({1}), Scalar(-1), Scalar(1), Scalar(0)}), InvalidArgument,
               "depth");
}

}  // namespace
}  // namespace graphrun::test
