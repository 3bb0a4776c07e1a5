// The ops that rank or count the elements of rows.
#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(NthElementTest, CountsFromEitherEnd) {
  for (const DataType dtype : {DT_HALF, DT_DOUBLE, DT_UINT64}) {
    const Tensor x = Numbers(dtype, {2, 4}, {5, 1, 7, 3, 2, 2, 9, 0});
    EXPECT_TENSOR(RunOp("NthElement", {x, Scalar(1)}), Numbers(dtype, {2}, {3, 2}));
    EXPECT_TENSOR(RunOp("NthElement", {x, Scalar(0)}, {{"reverse", true}}),
                  Numbers(dtype, {2}, {7, 9}));
  }
  EXPECT_TENSOR(RunOp("NthElement", {Iota({0, 3}), Scalar(2)}), Iota({0}));
  EXPECT_ERROR(OpStatus("NthElement", {Iota({3}), Scalar(3)}), InvalidArgument, "above n = 3");
  EXPECT_ERROR(OpStatus("NthElement", {Iota({3}), Scalar(-1)}), InvalidArgument, "-1");
}

TEST(InTopKTest, TiesAreInAndBadRowsAreOut) {
  const Tensor scores = Values<float>({4, 3}, {1, 1, 2, 0, 1, 2, 9, NAN, 0, 0, 1, 2});
  const Tensor want = Vector<bool>({true, false, false, false});
  EXPECT_TENSOR(RunOp("InTopK", {scores, Vector<int32>({1, 0, 0, 3})}, {{"k", 2}}), want);
  EXPECT_TENSOR(RunOp("InTopKV2", {scores, Vector<int64>({1, 0, 0, -1}), Scalar<int64>(2)}), want);
  EXPECT_ERROR(OpStatus("InTopKV2", {scores, Vector<int32>({1}), Scalar(2)}), InvalidArgument,
               "targets");
}

TEST(ApproxTopKTest, FindsTheExactExtremesAlongAnyAxis) {
  const Tensor x = Values<float>({2, 3}, {1, 5, 3, 4, 2, 6});
  const std::vector<Tensor> largest = RunOpOutputs("ApproxTopK", {x}, {{"k", 2}});
  EXPECT_TENSOR(largest[0], Values<float>({2, 2}, {5, 3, 6, 4}));
  EXPECT_TENSOR(largest[1], Values<int32>({2, 2}, {1, 2, 2, 0}));
  const std::vector<Tensor> least =
      RunOpOutputs("ApproxTopK", {x}, {{"k", 1}, {"is_max_k", false}, {"reduction_dimension", 0}});
  EXPECT_TENSOR(least[0], Values<float>({1, 3}, {1, 2, 3}));
  EXPECT_TENSOR(least[1], Values<int32>({1, 3}, {0, 1, 0}));
  EXPECT_ERROR(OpStatus("ApproxTopK", {x}, {{"k", 1}, {"reduction_dimension", 2}}), InvalidArgument,
               "reduction_dimension");
  EXPECT_ERROR(OpStatus("ApproxTopK", {x}, {{"k", 1}, {"recall_target", 2.0F}}), Unimplemented,
               "recall_target");
}

TEST(IsotonicRegressionTest, PoolsWhatRisesAndKeepsEqualNeighboursApart) {
  const std::vector<Tensor> fit =
      RunOpOutputs("IsotonicRegression", {Values<int8>({2, 4}, {3, 1, 2, 6, 2, 2, 0, 1})});
  EXPECT_TENSOR(fit[0], Values<float>({2, 4}, {3, 3, 3, 3, 2, 2, 0.5, 0.5}));
  EXPECT_TENSOR(fit[1], Values<int32>({2, 4}, {0, 1, 1, 1, 0, 1, 2, 2}));
  EXPECT_TENSOR(RunOp("IsotonicRegression", {Scalar(2.0F)}), Scalar(2.0F));
  EXPECT_TENSOR(RunOp("IsotonicRegression", {Iota({2, 0})}), Iota({2, 0}));
}

}  // namespace
}  // namespace graphrun::test
