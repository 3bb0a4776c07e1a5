#include <cmath>
#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(SegmentTest, FoldsRunsAndFillsGaps) {
  for (const DataType dtype : {DT_INT16, DT_HALF, DT_DOUBLE}) {
    const std::vector inputs = {Numbers(dtype, {3}, {-2, -4, 5}), Vector({0, 0, 2})};
    EXPECT_TENSOR(RunOp("SegmentSum", inputs), Numbers(dtype, {3}, {-6, 0, 5}));
    EXPECT_TENSOR(RunOp("SegmentMean", inputs), Numbers(dtype, {3}, {-3, 0, 5}));
    EXPECT_TENSOR(RunOp("SegmentProd", inputs), Numbers(dtype, {3}, {8, 1, 5}));
    EXPECT_TENSOR(RunOp("SegmentMax", inputs), Numbers(dtype, {3}, {-2, 0, 5}));
    EXPECT_TENSOR(RunOp("SegmentMin", inputs), Numbers(dtype, {3}, {-4, 0, 5}));
  }
  EXPECT_ERROR(OpStatus("SegmentSum", {Iota({2}), Vector({1, 0})}), InvalidArgument, "sorted");
  EXPECT_ERROR(OpStatus("SegmentSum", {Iota({2}), Vector({-1, 0})}), InvalidArgument, "negative");
  EXPECT_ERROR(OpStatus("SegmentSum", {Iota({2}), Vector({0})}), InvalidArgument,
               "must start with");
}

TEST(UnsortedSegmentTest, DropsNegativeIds) {
  const std::vector inputs = {Values<int32>({3, 2}, {1, 2, 9, 9, 3, 4}), Vector({1, -1, 1}),
                              Scalar(2)};
  EXPECT_TENSOR(RunOp("UnsortedSegmentSum", inputs), Values<int32>({2, 2}, {0, 0, 4, 6}));
  EXPECT_TENSOR(RunOp("UnsortedSegmentProd", inputs), Values<int32>({2, 2}, {1, 1, 3, 8}));
  EXPECT_ERROR(OpStatus("UnsortedSegmentSum", {Iota({1}), Vector({2}), Scalar(2)}), InvalidArgument,
               "[0, 2)");
}

TEST(UnsortedSegmentTest, AnEmptySegmentHasTheFiniteExtremeOfItsType) {
  for (const auto& [dtype, highest] : {std::pair<DataType, double>{DT_HALF, 65504},
                                       {DT_BFLOAT16, 0x1.fep127},
                                       {DT_FLOAT, std::numeric_limits<float>::max()}}) {
    const std::vector inputs = {Iota({2}, dtype), Vector({0, 0}), Scalar(2)};
    EXPECT_TENSOR(RunOp("UnsortedSegmentMax", inputs), Numbers(dtype, {2}, {1, -highest}), 0);
    EXPECT_TENSOR(RunOp("UnsortedSegmentMin", inputs), Numbers(dtype, {2}, {0, highest}), 0);
  }
}

TEST(SparseSegmentTest, FoldsPickedRowsForwardsAndBackwards) {
  const Tensor indices = Vector({2, 1, 2});
  const Tensor ids = Vector({0, 0, 1});
  for (const auto& [name, scale] :
       {std::pair<std::string, float>{"Sum", 1}, {"Mean", 0.5}, {"SqrtN", std::sqrt(0.5f)}}) {
    const std::string op = "SparseSegment" + name;
    EXPECT_TENSOR(RunOp(op, {Iota({3}), indices, ids}), Vector<float>({3 * scale, 2}));
    EXPECT_TENSOR(RunOp(op + "WithNumSegments", {Iota({3}), indices, ids, Scalar(3)}),
                  Vector<float>({3 * scale, 2, 0}));
    EXPECT_TENSOR(RunOp(op + "Grad", {Vector<float>({1, 10}), indices, ids, Scalar(3)}),
                  Vector<float>({0, scale, scale + 10}));
    EXPECT_ERROR(OpStatus(op, {Iota({2}), indices, ids}), InvalidArgument, "indices[0]");
    EXPECT_ERROR(OpStatus(op + "WithNumSegments", {Iota({3}), indices, ids, Scalar(1)}),
                 InvalidArgument, "segment_ids[2]");
    EXPECT_ERROR(OpStatus(op + "Grad", {Iota({1}), indices, ids, Scalar(3)}), InvalidArgument,
                 "segment_ids[2]");
  }
}

TEST(ScanTest, RunsEitherWayWithOrWithoutEachElement) {
  const Tensor x = Values<int32>({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TENSOR(RunOp("Cumsum", {x, Scalar(0)}), Values<int32>({2, 3}, {1, 2, 3, 5, 7, 9}));
  EXPECT_TENSOR(RunOp("Cumsum", {x, Scalar(-1)}, {{"reverse", true}}),
                Values<int32>({2, 3}, {6, 5, 3, 15, 11, 6}));
  EXPECT_TENSOR(RunOp("Cumprod", {x, Scalar(1)}, {{"exclusive", true}}),
                Values<int32>({2, 3}, {1, 1, 2, 1, 4, 20}));
  EXPECT_TENSOR(RunOp("Cumprod", {x, Scalar(0)}, {{"exclusive", true}, {"reverse", true}}),
                Values<int32>({2, 3}, {4, 5, 6, 1, 1, 1}));
  EXPECT_TENSOR(RunOp("Cumsum", {Iota({0, 2}), Scalar(0)}), Iota({0, 2}));
  EXPECT_ERROR(OpStatus("Cumsum", {x, Scalar(2)}), InvalidArgument, "axis 2");
}

TEST(TileGradTest, SumsTheTiles) {
  EXPECT_TENSOR(RunOp("TileGrad", {Iota({2, 4}), Vector({2, 2})}), Values<float>({1, 2}, {12, 16}));
  EXPECT_ERROR(OpStatus("TileGrad", {Iota({3}), Vector({2})}), InvalidArgument, "divisible");
  EXPECT_ERROR(OpStatus("TileGrad", {Iota({3}), Vector({0})}), InvalidArgument, "at least 1");
}

TEST(SegmentTest, TheSecondVersionsGiveAnEmptySegmentTheIdentity) {
  const std::vector inputs = {Numbers(DT_HALF, {3}, {-2, -4, 5}), Vector({0, 0, 1}), Scalar(3)};
  EXPECT_TENSOR(RunOp("SegmentSumV2", inputs), Numbers(DT_HALF, {3}, {-6, 5, 0}));
  EXPECT_TENSOR(RunOp("SegmentProdV2", inputs), Numbers(DT_HALF, {3}, {8, 5, 1}));
  EXPECT_TENSOR(RunOp("SegmentMaxV2", inputs), Numbers(DT_HALF, {3}, {-2, 5, -65504}));
  EXPECT_TENSOR(RunOp("SegmentMinV2", inputs), Numbers(DT_HALF, {3}, {-4, 5, 65504}));
}

TEST(SegmentTest, TheSecondVersionsDropIdsOutOfRangeAsXlaDoes) {
  EXPECT_TENSOR(RunOp("SegmentSumV2", {Vector({2, 4, 8}), Vector({-1, 0, 5}), Scalar(2)}),
                Vector({4, 0}));
}

}  // namespace
}  // namespace graphrun::test
