#include <cmath>

#include "tests/support/op_test.h"
#include "tests/support/scarce_memory.h"

namespace graphrun::test {
namespace {

TEST(WhereTest, ListsTheElementsThatAreNotZero) {
  for (const DataType dtype : {DT_BOOL, DT_INT8, DT_HALF, DT_DOUBLE}) {
    EXPECT_TENSOR(RunOp("Where", {Numbers(dtype, {2, 2}, {0, 1, 1, 0})}),
                  Values<int64>({2, 2}, {0, 1, 1, 0}));
  }
  EXPECT_TENSOR(RunOp("Where", {Vector<complex64>({{0, 0}, {0, 1}})}), Values<int64>({1, 1}, {1}));
  EXPECT_TENSOR(RunOp("Where", {Scalar(true)}), Iota({1, 0}, DT_INT64));
  EXPECT_TENSOR(RunOp("Where", {Iota({0, 2})}), Iota({0, 2}, DT_INT64));
}

TEST(ToBoolTest, FollowsPython) {
  EXPECT_TENSOR(RunOp("ToBool", {Scalar(0.5f)}), Scalar(true));
  EXPECT_TENSOR(RunOp("ToBool", {Scalar<tstring>("")}), Scalar(false));
  EXPECT_TENSOR(RunOp("ToBool", {Vector({0})}), Scalar(true));
  EXPECT_TENSOR(RunOp("ToBool", {Iota({0})}), Scalar(false));
}

TEST(UniqueTest, KeepsTheOrderOfFirstAppearance) {
  const auto results = RunOpOutputs("UniqueWithCounts", {Vector<tstring>({"b", "a", "b"})});
  EXPECT_TENSOR(results[0], Vector<tstring>({"b", "a"}));
  EXPECT_TENSOR(results[1], Vector({0, 1, 0}));
  EXPECT_TENSOR(results[2], Vector({2, 1}));
  EXPECT_ERROR(OpStatus("Unique", {Iota({2, 2})}), InvalidArgument, "x must have shape");
}

TEST(UniqueTest, ZerosAreEqualAndNansAreNot) {
  EXPECT_TENSOR(RunOpOutputs("Unique", {Vector<float>({NAN, NAN, 0.0, -0.0})})[1],
                Vector({0, 1, 2, 2}));
}

TEST(UniqueTest, ComparesSlicesAlongAnAxis) {
  const Tensor x = Values<int32>({2, 3}, {1, 1, 1, 2, 3, 2});
  EXPECT_TENSOR(RunOp("UniqueV2", {x, Vector({-1})}), Values<int32>({2, 2}, {1, 1, 2, 3}));
  const Tensor words = Values<tstring>({2, 2}, {"ab", "c", "a", "bc"});
  EXPECT_TENSOR(RunOpOutputs("UniqueWithCountsV2", {words, Vector({0})})[2], Vector({1, 1}));
}

TEST(BoundTest, SearchesEachRow) {
  const std::vector inputs = {Values<float>({2, 3}, {1, 2, 2, 0, 5, 9}),
                              Values<float>({2, 2}, {2, 0, 9, 6})};
  EXPECT_TENSOR(RunOp("UpperBound", inputs), Values<int32>({2, 2}, {3, 0, 3, 2}));
  EXPECT_TENSOR(RunOp("LowerBound", inputs), Values<int32>({2, 2}, {1, 0, 2, 2}));
  EXPECT_ERROR(OpStatus("UpperBound", {Iota({1, 2}), Iota({2, 2})}), InvalidArgument, "values");
}

TEST(BucketizeTest, ABoundaryStartsItsBucket) {
  EXPECT_TENSOR(RunOp("Bucketize", {Vector<float>({-1, 1, NAN})},
                      {{"boundaries", std::vector<float>{0, 1, 2}}}),
                Vector({0, 2, 3}));
  EXPECT_ERROR(OpStatus("Bucketize", {Iota({1})}, {{"boundaries", std::vector<float>{1, 0}}}),
               InvalidArgument, "sorted");
}

TEST(BincountTest, CountsOrWeighsTheValuesInRange) {
  const Tensor values = Values<int32>({2, 2}, {1, 1, 0, 7});
  EXPECT_TENSOR(RunOp("Bincount", {values, Scalar(3), Iota({0})}), Vector<float>({1, 2, 0}));
  EXPECT_TENSOR(RunOp("DenseBincount", {values, Scalar(2), Iota({2, 2})}),
                Values<float>({2, 2}, {0, 1, 2, 0}));
  EXPECT_TENSOR(RunOp("DenseBincount", {values, Scalar(2), Iota({0})}, {{"binary_output", true}}),
                Values<float>({2, 2}, {0, 1, 1, 0}));
  EXPECT_ERROR(OpStatus("Bincount", {Vector({-1}), Scalar(3), Iota({0})}), InvalidArgument,
               "negative");
  EXPECT_ERROR(OpStatus("Bincount", {values, Scalar(3), Iota({3})}), InvalidArgument, "weights");
}

TEST(NearestNeighborsTest, GivesSquaredDistancesToAtMostAllCenters) {
  const auto results = RunOpOutputs(
      "NearestNeighbors",
      {Values<float>({1, 2}, {0, 0}), Values<float>({3, 2}, {3, 4, 1, 0, 0, 1}), Scalar<int64>(5)});
  EXPECT_TENSOR(results[0], Values<int64>({1, 3}, {1, 2, 0}));
  EXPECT_TENSOR(results[1], Values<float>({1, 3}, {1, 1, 25}));
}

TEST(NearestNeighborsTest, TakesTheFirstOfCountlessCentersWithoutCoordinates) {
  const auto results = RunOpOutputs("NearestNeighbors",
                                    {Iota({1, 0}), Iota({int64_t{1} << 40, 0}), Scalar<int64>(2)});
  EXPECT_TENSOR(results[0], Values<int64>({1, 2}, {0, 1}));
  EXPECT_TENSOR(results[1], Values<float>({1, 2}, {0, 0}));
}

TEST(UniqueTest, RefusesCountlessEmptySlices) {
  const ScarceMemory scarce;
  EXPECT_ERROR(OpStatus("UniqueV2", {Iota({1 << 25, 0}), Vector({0})}), ResourceExhausted,
               "33554432 slices");
}

TEST(BoostedTreesBucketizeTest, ABucketEndsWithItsBoundaryAndTheLastHasNoEnd) {
  const Tensor values = Vector<float>({-5, 1, 1.5, 3, 9});
  const auto buckets = RunOpOutputs("BoostedTreesBucketize",
                                    {values, values, Vector<float>({1, 2, 3}), Vector<float>({})},
                                    {{"num_features", 2}});
  EXPECT_TENSOR(buckets[0], Vector({0, 0, 1, 2, 2}));
  EXPECT_TENSOR(buckets[1], Vector({0, 0, 0, 0, 0}));
  EXPECT_ERROR(OpStatus("BoostedTreesBucketize", {Scalar(1.0F), values}, {{"num_features", 1}}),
               InvalidArgument, "float_values");
}

}  // namespace
}  // namespace graphrun::test
