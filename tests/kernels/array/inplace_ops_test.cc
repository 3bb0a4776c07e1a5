#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(InplaceOpsTest, ChangeRowsOfACopyAndWrapRowNumbers) {
  const std::vector inputs = {Iota({3, 1}), Vector({-1, 3, 0}),
                              Values<float>({3, 1}, {10, 20, 40})};
  EXPECT_TENSOR(RunOp("InplaceUpdate", inputs), Values<float>({3, 1}, {40, 1, 10}));
  EXPECT_TENSOR(RunOp("InplaceAdd", inputs), Values<float>({3, 1}, {60, 1, 12}));
  EXPECT_TENSOR(RunOp("InplaceSub", inputs), Values<float>({3, 1}, {-60, 1, -8}));
  EXPECT_TENSOR(RunOp("InplaceAdd", {Iota({0}), Vector({1}), Iota({1})}), Iota({0}));
  EXPECT_ERROR(OpStatus("InplaceAdd", {Iota({3}), Vector({1}), Iota({2})}), InvalidArgument,
               "v must");
}

TEST(InplaceOpsTest, StartFromZerosOrACopy) {
  EXPECT_TENSOR(RunOp("Empty", {Vector({2})}, {{"dtype", DT_INT32}}), Vector({0, 0}));
  EXPECT_ERROR(OpStatus("Empty", {Vector({-2})}, {{"dtype", DT_INT32}}), InvalidArgument, "shape");
  EXPECT_TENSOR(RunOp("DeepCopy", {Vector<tstring>({"a", "b"})}), Vector<tstring>({"a", "b"}));
}

}  // namespace
}  // namespace graphrun::test
