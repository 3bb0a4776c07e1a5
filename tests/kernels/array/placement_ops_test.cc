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

TEST(ReverseSequenceTest, ReversesThePrefixOfEachSequence) {
  EXPECT_TENSOR(RunOp("ReverseSequence", {Iota({2, 3}), Vector({2, 0})}, {{"seq_dim", 1}}),
                Values<float>({2, 3}, {1, 0, 2, 3, 4, 5}));
  EXPECT_TENSOR(
      RunOp("ReverseSequence", {Iota({3, 2}), Vector({3, 1})}, {{"seq_dim", 0}, {"batch_dim", 1}}),
      Values<float>({3, 2}, {4, 1, 2, 3, 0, 5}));
  EXPECT_ERROR(OpStatus("ReverseSequence", {Iota({1, 3}), Vector({4})}, {{"seq_dim", 1}}),
               InvalidArgument, "[0, 3]");
  EXPECT_ERROR(OpStatus("ReverseSequence", {Iota({1, 3}), Vector({1})}, {{"seq_dim", 0}}),
               InvalidArgument, "two axes");
}

TEST(InvertPermutationTest, TakesOnlyPermutations) {
  EXPECT_TENSOR(RunOp("InvertPermutation", {Vector({2, 0, 1})}), Vector({1, 2, 0}));
  EXPECT_ERROR(OpStatus("InvertPermutation", {Vector({1, 1})}), InvalidArgument, "twice");
  EXPECT_ERROR(OpStatus("InvertPermutation", {Vector({0, 2})}), InvalidArgument, "[0, 2)");
}

TEST(ConcatOffsetTest, AddsUpTheSizesAlongTheAxis) {
  const auto offsets =
      RunOpOutputs("ConcatOffset", {Scalar(-1), Vector({2, 3}), Vector({2, 4}), Vector({2, 1})});
  EXPECT_TENSOR(offsets[0], Vector({0, 0}));
  EXPECT_TENSOR(offsets[2], Vector({0, 7}));
  EXPECT_ERROR(OpStatus("ConcatOffset", {Scalar(0), Vector({2, 3}), Vector({2, 4})}),
               InvalidArgument, "[?,3]");
}

TEST(UnravelIndexTest, GivesAColumnForEachIndex) {
  EXPECT_TENSOR(RunOp("UnravelIndex", {Vector({2, 5, 7}), Vector({3, 3})}),
                Values<int32>({2, 3}, {0, 1, 2, 2, 2, 1}));
  EXPECT_TENSOR(RunOp("UnravelIndex", {Scalar(5), Vector({3, 2})}), Vector({2, 1}));
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(6), Vector({3, 2})}), InvalidArgument, "not in");
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(0), Vector({3, 0})}), InvalidArgument, "not in");
  EXPECT_ERROR(OpStatus("UnravelIndex", {Scalar(0), Vector({1 << 30, 4})}), InvalidArgument,
               "does not fit");
}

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
