#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor Product(const Tensor& a, const Tensor& b, bool adjoint_a = false, bool adjoint_b = false) {
  return RunOp("BatchMatMulV2", {a, b}, {{"adj_x", adjoint_a}, {"adj_y", adjoint_b}});
}

// u * diagonal(values) * adjoint(v)
Tensor Recompose(const Tensor& u, const Tensor& values, const Tensor& v) {
  return Product(Product(u, RunOp("MatrixDiag", {values})), v, false, true);
}

// Each property holds for today's op and its twin, and for complex matrices.
class MatrixPropertyTest : public testing::TestWithParam<std::pair<std::string, DataType>> {
 protected:
  static constexpr double kTolerance = 1e-9;

  static std::string Op(const char* name) { return GetParam().first + name; }

  Tensor Random(const TensorShape& shape) {
    Tensor real = RandomTensor(random_, shape, DT_DOUBLE);
    if (GetParam().second == DT_DOUBLE) return real;
    return RunOp("Complex", {real, RandomTensor(random_, shape, DT_DOUBLE)},
                 {{"Tout", DT_COMPLEX128}});
  }

 private:
  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(All, MatrixPropertyTest,
                         testing::ValuesIn(std::vector<MatrixPropertyTest::ParamType>{
                             {"", DT_DOUBLE}, {"", DT_COMPLEX128}, {"Batch", DT_DOUBLE}}));

TEST_P(MatrixPropertyTest, SolutionsAndInversesUndoTheProduct) {
  const Tensor a = Random({2, 4, 4});
  const Tensor x = Random({2, 4, 3});
  for (const bool adjoint : {false, true}) {
    const Tensor b = Product(a, x, adjoint);
    EXPECT_TENSOR(RunOp(Op("MatrixSolve"), {a, b}, {{"adjoint", adjoint}}), x, kTolerance);
    EXPECT_TENSOR(Product(RunOp(Op("MatrixInverse"), {a}, {{"adjoint", adjoint}}), b), x,
                  kTolerance);
  }
}

TEST_P(MatrixPropertyTest, TriangularSolveReadsOneTriangleAndBroadcasts) {
  const Tensor a = Random({3, 3});
  const Tensor x = Random({2, 3, 2});
  for (const bool lower : {false, true}) {
    const Tensor triangle =
        RunOp("MatrixBandPart", {a, Scalar(lower ? -1 : 0), Scalar(lower ? 0 : -1)});
    for (const bool adjoint : {false, true}) {
      EXPECT_TENSOR(RunOp(Op("MatrixTriangularSolve"), {a, Product(triangle, x, adjoint)},
                          {{"lower", lower}, {"adjoint", adjoint}}),
                    x, kTolerance);
    }
  }
}

TEST_P(MatrixPropertyTest, LeastSquaresSatisfiesTheNormalEquations) {
  const Tensor a = Random({5, 3});
  const Tensor b = Random({5, 2});
  for (const bool fast : {false, true}) {
    const Tensor x = RunOp(Op("MatrixSolveLs"), {a, b, Scalar(0.0)}, {{"fast", fast}});
    EXPECT_TENSOR(Product(a, Product(a, x), true), Product(a, b, true), kTolerance);
  }
}

TEST_P(MatrixPropertyTest, DeterminantsMultiply) {
  const Tensor a = Random({3, 4, 4});
  const Tensor b = Random({3, 4, 4});
  const auto determinant = [](const Tensor& m) { return RunOp(Op("MatrixDeterminant"), {m}); };
  EXPECT_TENSOR(determinant(Product(a, b)), RunOp("Mul", {determinant(a), determinant(b)}),
                kTolerance);
}

TEST_P(MatrixPropertyTest, FactorsMultiplyBack) {
  for (const Tensor& a : {Random({2, 3, 5}), Random({18, 20})}) {
    const auto svd = RunOpOutputs(Op("Svd"), {a});
    EXPECT_TENSOR(Recompose(svd[1], svd[0], svd[2]), a, kTolerance);
    const Tensor gram = Product(a, a, false, true);
    const Tensor factor = RunOp(Op("Cholesky"), {gram});
    EXPECT_TENSOR(Product(factor, factor, false, true), gram, kTolerance);
    const auto eigen = RunOpOutputs(Op("SelfAdjointEigV2"), {gram});
    EXPECT_TENSOR(Recompose(eigen[1], eigen[0], eigen[1]), gram, kTolerance);
  }
}

TEST(LinearAlgebraTest, NarrowTypesAreConverted) {
  for (const DataType dtype : {DT_HALF, DT_FLOAT}) {
    const Tensor a = Numbers(dtype, {2, 2}, {1, 2, 2, 1});
    EXPECT_TENSOR(RunOp("MatrixDeterminant", {a}), Numbers(dtype, {}, {-3}));
    EXPECT_TENSOR(RunOp("Svd", {a}, {{"compute_uv", false}}), Numbers(dtype, {2}, {3, 1}));
    EXPECT_TENSOR(RunOp("SelfAdjointEigV2", {a}, {{"compute_v", false}}),
                  Numbers(dtype, {2}, {-1, 3}));
  }
}

TEST(LinearAlgebraTest, TheFirstEigStacksValuesOnVectors) {
  for (const char* op : {"SelfAdjointEig", "BatchSelfAdjointEig"}) {
    EXPECT_TENSOR(RunOp(op, {Values<float>({2, 2}, {5, 0, 0, 2})}),
                  Values<float>({3, 2}, {2, 5, 0, 1, 1, 0}));
  }
}

TEST(LinearAlgebraTest, SingularMatrices) {
  const Tensor ones = Values<float>({2, 2}, {1, 1, 1, 1});
  const Tensor rhs = Values<float>({2, 1}, {2, 2});
  EXPECT_TENSOR(RunOp("MatrixDeterminant", {ones}), Scalar(0.0f));
  EXPECT_ERROR(OpStatus("MatrixInverse", {Values<float>({2, 1, 1}, {1, 0})}), InvalidArgument,
               "matrix 1: the matrix is not invertible");
  EXPECT_TENSOR(RunOp("Cholesky", {ones}), Values<float>({2, 2}, {NAN, 0, NAN, NAN}));
  EXPECT_TENSOR(RunOp("MatrixSolveLs", {ones, rhs, Scalar(0.0)}, {{"fast", false}}),
                Values<float>({2, 1}, {1, 1}));
  EXPECT_TENSOR(RunOp("MatrixSolveLs", {ones, rhs, Scalar(4.0)}),
                Values<float>({2, 1}, {0.5, 0.5}));
}

TEST(LinearAlgebraTest, EmptyAndBadMatrices) {
  EXPECT_TENSOR(RunOp("MatrixDeterminant", {Iota({2, 0, 0})}), Vector<float>({1, 1}));
  EXPECT_TENSOR(RunOp("MatrixInverse", {Iota({0, 0})}), Iota({0, 0}));
  EXPECT_TENSOR(RunOp("MatrixSolveLs", {Iota({0, 2}), Iota({0, 1}), Scalar(0.0)}),
                Values<float>({2, 1}, {0, 0}));
  EXPECT_TENSOR(RunOpOutputs("Svd", {Iota({0, 2})}, {{"full_matrices", true}})[2],
                Values<float>({2, 2}, {1, 0, 0, 1}));
  EXPECT_TENSOR(RunOp("Svd", {Values<float>({1, 2}, {1, NAN})}), Vector<float>({NAN}));
  EXPECT_ERROR(OpStatus("Cholesky", {Iota({2, 3})}), InvalidArgument, "square");
  EXPECT_ERROR(OpStatus("MatrixSolve", {Iota({2, 2}), Iota({3, 1})}), InvalidArgument, "2 rows");
}

TEST(LuTest, ThePermutationListsTheOriginalRows) {
  const Tensor a = Values<float>({3, 3}, {0, 2, 0, 2, 1, 5, 4, 0, 2});
  const std::vector<Tensor> outputs = RunOpOutputs("Lu", {a}, {{"output_idx_type", DT_INT64}});
  EXPECT_TENSOR(outputs[0], Values<float>({3, 3}, {4, 0, 2, 0, 2, 0, 0.5, 0.5, 4}));
  EXPECT_TENSOR(outputs[1], Vector<int64>({2, 0, 1}));
  EXPECT_TENSOR(RunOpOutputs("Lu", {Iota({2, 0, 0})})[1], Iota({2, 0}, DT_INT32));
  EXPECT_ERROR(OpStatus("Lu", {Values<float>({2, 2}, {1, 2, 2, 4})}), InvalidArgument,
               "not invertible");
}

TEST(LogMatrixDeterminantTest, ASingularMatrixHasNoSign) {
  const std::vector<Tensor> outputs = RunOpOutputs(
      "LogMatrixDeterminant", {Values<double>({2, 2, 2}, {0, 1e200, 1e200, 0, 1, 2, 2, 4})});
  EXPECT_TENSOR(outputs[0], Vector<double>({-1, 0}));
  EXPECT_TENSOR(outputs[1], Vector<double>({400 * std::log(10), -INFINITY}));
}

TEST(QrTest, TheFactorsAreUnitaryAndTriangular) {
  std::mt19937 random(1);
  for (const DataType dtype : {DT_FLOAT, DT_COMPLEX128}) {
    for (const TensorShape& shape : {TensorShape{2, 5, 3}, {3, 5}, {1, 1}, {3, 0}}) {
      for (const bool is_full : {false, true}) {
        const Tensor a = RandomTensor(random, shape, dtype);
        const std::vector<Tensor> qr = RunOpOutputs("Qr", {a}, {{"full_matrices", is_full}});
        EXPECT_TENSOR(RunOp("BatchMatMulV2", qr), a);
        EXPECT_TENSOR(RunOp("MatrixBandPart", {qr[1], Scalar<int64>(0), Scalar<int64>(-1)}), qr[1]);
        EXPECT_TENSOR(RunOp("BatchMatMulV2", {qr[0], a}, {{"adj_x", true}}), qr[1]);
      }
    }
  }
  // As in TensorFlow, a reflection gives the diagonal the other sign.
  EXPECT_TENSOR(RunOpOutputs("Qr", {Values<float>({2, 1}, {3, 4})})[1],
                Values<float>({1, 1}, {-5}));
}

}  // namespace
}  // namespace graphrun::test
