#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(BatchMatMul, MatchesItsNaiveTwin) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const auto pick = [&random](int64_t low, int64_t high) { return RandomInt(random, low, high); };
    const int64_t m = pick(1, 30);
    const int64_t k = pick(0, 30);
    const int64_t n = pick(1, 30);
    const bool adj_x = pick(0, 1) == 1;
    const bool adj_y = pick(0, 1) == 1;
    // x is [outer, 1 or inner, m, k], and y is [1 or inner, k, n].
    const int64_t outer = pick(1, 2);
    const int64_t x_inner = pick(0, 1) * 2 + 1;
    const int64_t y_inner = pick(0, 1) * 2 + 1;
    const int64_t inner = std::max(x_inner, y_inner);
    std::vector<double> x(outer * x_inner * m * k);
    std::vector<double> y(y_inner * k * n);
    for (double& value : x) value = static_cast<double>(pick(0, 5));
    for (double& value : y) value = static_cast<double>(pick(0, 5));
    std::vector<double> want(outer * inner * m * n);
    for (int64_t e = 0; e < std::ssize(want); ++e) {
      const int64_t batch = e / (m * n);
      const int64_t i = e / n % m;
      const int64_t j = e % n;
      const double* a = x.data() + (batch / inner * x_inner + batch % inner % x_inner) * m * k;
      const double* b = y.data() + batch % inner % y_inner * k * n;
      for (int64_t p = 0; p < k; ++p) {
        want[e] += a[adj_x ? p * m + i : i * k + p] * b[adj_y ? j * k + p : p * n + j];
      }
    }
    for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_INT16, DT_COMPLEX64}) {
      EXPECT_TENSOR(RunOp("BatchMatMulV2",
                          {Numbers(dtype, {outer, x_inner, adj_x ? k : m, adj_x ? m : k}, x),
                           Numbers(dtype, {y_inner, adj_y ? n : k, adj_y ? k : n}, y)},
                          {{"adj_x", adj_x}, {"adj_y", adj_y}}),
                    Numbers(dtype, {outer, inner, m, n}, want))
          << "trial " << trial;
    }
  }
}

TEST(MatMul, TransposesWhereBatchMatMulAlsoConjugates) {
  const Tensor i = Values<complex128>({1, 1}, {{0, 1}});
  EXPECT_TENSOR(RunOp("MatMul", {i, i}, {{"transpose_a", true}}), Values<complex128>({1, 1}, {-1}));
  EXPECT_TENSOR(RunOp("BatchMatMul", {i, i}, {{"adj_x", true}}), Values<complex128>({1, 1}, {1}));
}

TEST(MatMul, TakesHalfAndWrapsIntegers) {
  EXPECT_TENSOR(RunOp("MatMul", {Iota({1, 3}, DT_HALF), Iota({3, 1}, DT_HALF)}),
                Numbers(DT_HALF, {1, 1}, {5}));
  const Tensor big = Values<int32>({1, 1}, {65537});
  EXPECT_TENSOR(RunOp("MatMul", {big, big}), Values<int32>({1, 1}, {131073}));
}

TEST(MatMul, RefusesShapesThatDoNotFit) {
  EXPECT_ERROR(OpStatus("MatMul", {Iota({8, 3}), Iota({4, 2})}), InvalidArgument,
               "inner dimensions differ, [8,3] x [4,2]");
  EXPECT_ERROR(OpStatus("MatMul", {Iota({1, 1, 1}), Iota({1, 1})}), InvalidArgument, "matrices");
  EXPECT_ERROR(OpStatus("BatchMatMul", {Iota({2, 1, 1}), Iota({1, 1, 1})}), InvalidArgument,
               "batch dimensions differ");
}

TEST(MatMul, InfersShapes) {
  INFER_OK(ShapeInferenceTestOp("MatMul", {{"transpose_b", true}}), "[?,3];[?,?]", "[d0_0,d1_0]");
  INFER_OK(ShapeInferenceTestOp("MatMul"), "?;[3,4]", "[?,4]");
  INFER_OK(ShapeInferenceTestOp("BatchMatMul"), "?;[5,3,4]", "[5,?,4]");
  INFER_OK(ShapeInferenceTestOp("BatchMatMulV2"), "[7,1,2,3];[?,3,4]", "[7,?,2,4]");
  INFER_OK(ShapeInferenceTestOp("BatchMatMulV2"), "?;[3,4]", "?");
}

TEST(MixedMatMulTest, OperandsAreCastToTheProductsType) {
  const Tensor a = Values<int8>({2, 1, 2}, {100, -100, 1, 2});
  const Tensor b = Values<uint8>({1, 2}, {250, 50});
  EXPECT_TENSOR(RunOp("BatchMatMulV3", {a, b}, {{"Tout", DT_INT32}, {"adj_y", true}}),
                Values<int32>({2, 1, 1}, {20000, 350}));
  EXPECT_TENSOR(
      RunOp("SparseMatMul", {Iota({2, 2}, DT_BFLOAT16), Iota({2, 1})}, {{"transpose_a", true}}),
      Values<float>({2, 1}, {2, 3}));
  EXPECT_ERROR(OpStatus("SparseMatMul", {Iota({2, 3}), Iota({2, 1})}), InvalidArgument,
               "inner dimensions");
}

}  // namespace
}  // namespace graphrun::test
