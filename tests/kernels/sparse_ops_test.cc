#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor Pairs(std::initializer_list<int64> values) {
  return Values<int64>({std::ssize(values) / 2, 2}, values);
}

TEST(SparseToDenseTest, TakesIndicesOfAnyRankUpToTwo) {
  EXPECT_TENSOR(RunOp("SparseToDense",
                      {Pairs({0, 1, 1, 0}), Vector<int64>({2, 2}), Vector({5, 6}), Scalar(-1)}),
                Values<int32>({2, 2}, {-1, 5, 6, -1}));
  EXPECT_TENSOR(RunOp("SparseToDense", {Vector({0, 2}), Vector({3}), Scalar(5), Scalar(0)}),
                Vector({5, 0, 5}));
  EXPECT_TENSOR(RunOp("SparseToDense", {Scalar(1), Vector({2}), Scalar(5), Scalar(0)}),
                Vector({0, 5}));
}

TEST(SparseToDenseTest, ChecksBoundsAlwaysAndOrderOnRequest) {
  const auto inputs = [](const Tensor& indices) {
    return std::vector{indices, Vector({2}), Vector({5, 6}), Scalar(0)};
  };
  const AttrMap lenient = {{"validate_indices", false}};
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({1, 0}))), InvalidArgument, "out of order");
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({1, 1}))), InvalidArgument, "repeated");
  EXPECT_TENSOR(RunOp("SparseToDense", inputs(Vector({1, 0})), lenient), Vector({6, 5}));
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({0, 2})), lenient), InvalidArgument,
               "out of bounds");
}

TEST(SparseReshapeTest, InfersOneSize) {
  const Tensor indices = Pairs({0, 2, 1, 2});
  const Tensor shape = Vector<int64>({2, 3});
  const auto results = RunOpOutputs("SparseReshape", {indices, shape, Vector<int64>({-1, 2})});
  EXPECT_TENSOR(results[0], Pairs({1, 0, 2, 1}));
  EXPECT_TENSOR(results[1], Vector<int64>({3, 2}));
  for (const Tensor& wrong :
       {Vector<int64>({4, -1}), Vector<int64>({-1, -1}), Vector<int64>({0, -1})}) {
    EXPECT_ERROR(OpStatus("SparseReshape", {indices, shape, wrong}), InvalidArgument,
                 "cannot reshape");
  }
}

TEST(SparseFillEmptyRowsTest, GroupsEntriesByRow) {
  const Tensor indices = Pairs({2, 1, 0, 3, 2, 0});
  const auto results = RunOpOutputs("SparseFillEmptyRows",
                                    {indices, Vector({1, 2, 3}), Vector<int64>({4, 4}), Scalar(9)});
  EXPECT_TENSOR(results[0], Pairs({0, 3, 1, 0, 2, 1, 2, 0, 3, 0}));
  EXPECT_TENSOR(results[1], Vector({2, 9, 1, 3, 9}));
  EXPECT_TENSOR(results[2], Vector({false, true, false, true}));
  EXPECT_TENSOR(results[3], Vector<int64>({2, 0, 3}));
  EXPECT_ERROR(OpStatus("SparseFillEmptyRows",
                        {indices, Vector({1, 2, 3}), Vector<int64>({2, 4}), Scalar(9)}),
               InvalidArgument, "[0, 2)");
}

AttrMap Partitions(std::vector<std::string> types) {
  return {{"row_partition_types", std::move(types)}};
}

TEST(RaggedTensorToTensorTest, PadsAndCrops) {
  const Tensor values = Vector({1, 2, 3});
  const Tensor splits = Vector({0, 2, 2, 3});
  const AttrMap by_splits = Partitions({"ROW_SPLITS"});
  const Tensor padded = Values<int32>({3, 2}, {1, 2, 9, 9, 3, 9});
  EXPECT_TENSOR(RunOp("RaggedTensorToTensor", {Scalar(-1), values, Scalar(9), splits}, by_splits),
                padded);
  EXPECT_TENSOR(RunOp("RaggedTensorToTensor",
                      {Vector({-1, -1}), values, Scalar(9), Scalar(3), Vector({0, 0, 2})},
                      Partitions({"FIRST_DIM_SIZE", "VALUE_ROWIDS"})),
                padded);
  EXPECT_TENSOR(
      RunOp("RaggedTensorToTensor", {Vector({2, 1}), values, Scalar(9), splits}, by_splits),
      Values<int32>({2, 1}, {1, 9}));
  EXPECT_ERROR(
      OpStatus("RaggedTensorToTensor", {Scalar(-1), values, Scalar(9), Vector({0, 4})}, by_splits),
      InvalidArgument, "describe 4 values");
}

TEST(RaggedTensorToTensorTest, NestsAndBroadcastsTheDefault) {
  EXPECT_TENSOR(
      RunOp("RaggedTensorToTensor",
            {Scalar(-1), Iota({1, 2}), Vector<float>({8, 9}), Vector({0, 2}), Vector({0, 0, 1})},
            Partitions({"ROW_SPLITS", "ROW_SPLITS"})),
      Values<float>({1, 2, 1, 2}, {8, 9, 0, 1}));
}

}  // namespace
}  // namespace graphrun::test
