#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(BitwiseOpsTest, EachIntegerType) {
  for (const DataType dtype :
       {DT_INT8, DT_INT16, DT_INT32, DT_INT64, DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64}) {
    const auto numbers = [dtype](const std::vector<double>& values) {
      return Numbers(dtype, {3}, values);
    };
    const Tensor x = numbers({0, 5, 14});
    const Tensor y = Numbers(dtype, {}, {3});
    EXPECT_TENSOR(RunOp("BitwiseAnd", {x, y}), numbers({0, 1, 2}));
    EXPECT_TENSOR(RunOp("BitwiseOr", {x, y}), numbers({3, 7, 15}));
    EXPECT_TENSOR(RunOp("BitwiseXor", {x, y}), numbers({3, 6, 13}));
    EXPECT_TENSOR(RunOp("LeftShift", {x, y}), numbers({0, 40, 112}));
    EXPECT_TENSOR(RunOp("RightShift", {x, y}), numbers({0, 0, 1}));
    const double bits = 8.0 * DataTypeSize(dtype);
    EXPECT_TENSOR(RunOp("PopulationCount", {RunOp("Invert", {x})}),
                  Numbers(DT_UINT8, {3}, {bits, bits - 2, bits - 3}));
  }
}

TEST(BitwiseOpsTest, ShiftsClampTheirDistance) {
  const Tensor distances = Vector<int8>({-3, 1, 100});
  EXPECT_TENSOR(RunOp("LeftShift", {Scalar<int8>(-5), distances}), Vector<int8>({-5, -10, -128}));
  EXPECT_TENSOR(RunOp("RightShift", {Scalar<int8>(-5), distances}), Vector<int8>({-5, -3, -1}));
}

}  // namespace
}  // namespace graphrun::test
