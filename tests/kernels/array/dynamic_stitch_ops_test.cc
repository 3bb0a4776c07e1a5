#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(DynamicStitchTest, TheLastRowWinsAndGapsAreZero) {
  for (const char* op : {"DynamicStitch", "ParallelDynamicStitch"}) {
    EXPECT_TENSOR(
        RunOp(op, {Vector({2, 0}), Scalar(2), Iota({2, 2}), Vector<float>({8, 9})}, {{"N", 2}}),
        Values<float>({3, 2}, {2, 3, 0, 0, 8, 9}));
    EXPECT_ERROR(OpStatus(op, {Vector({-1}), Iota({1})}, {{"N", 1}}), InvalidArgument, "negative");
    EXPECT_ERROR(OpStatus(op, {Vector({0, 1}), Iota({1})}, {{"N", 1}}), InvalidArgument,
                 "must start with [2]");
  }
}

TEST(DynamicPartitionTest, DealsRowsInOrder) {
  const AttrMap attrs = {{"num_partitions", 3}};
  const auto parts = RunOpOutputs("DynamicPartition", {Iota({3, 2}), Vector({2, 0, 2})}, attrs);
  EXPECT_TENSOR(parts[0], Values<float>({1, 2}, {2, 3}));
  EXPECT_TENSOR(parts[1], Iota({0, 2}));
  EXPECT_TENSOR(parts[2], Values<float>({2, 2}, {0, 1, 4, 5}));
  EXPECT_ERROR(OpStatus("DynamicPartition", {Iota({1}), Vector({3})}, attrs), InvalidArgument,
               "[0, 3)");
}

}  // namespace
}  // namespace graphrun::test
