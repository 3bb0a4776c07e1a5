#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(UnravelIndexTest, GivesAColumnForEachIndex) {
  EXPECT_TENSOR(RunOp("UnravelIndex", {Vector({2, 5, 7}), Vector({3, 3})}),
                Values<int32>({2, 3}, {0, 1, 2, 2, 2, 1}));
  EXPECT_TENSOR(RunOp("UnravelIndex", {Scalar(5), Vector({3, 2})}), Vector({2, 1}));
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(6), Vector({3, 2})}), InvalidArgument, "not in");
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(0), Vector({3, 0})}), InvalidArgument, "not in");
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(0), Vector({1 << 30, 4})}), InvalidArgument,
               "does not fit");
}

}  // namespace
}  // namespace graphrun::test
