// The decompositions and solvers, on matrices that are large enough for LAPACK.
#include <cmath>

#include "kernels/cpu/openblas.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

class LargeMatrixTest : public testing::TestWithParam<DataType> {
 protected:
  static constexpr double kTolerance = 1e-9;

  static Tensor Times(const Tensor& a, const Tensor& b, bool adj_a = false, bool adj_b = false) {
    return RunOp("BatchMatMulV2", {a, b}, {{"adj_x", adj_a}, {"adj_y", adj_b}});
  }
  static Tensor Diagonal(const Tensor& values) { return RunOp("MatrixDiag", {values}); }
  static Tensor Identity(int64_t size) {
    return Diagonal(Numbers(GetParam(), {size}, std::vector<double>(size, 1)));
  }
  static Tensor Band(const Tensor& a, int below, int above) {
    return RunOp("MatrixBandPart", {a, Scalar(below), Scalar(above)});
  }

  int64_t Side(int64_t smallest = 48) { return RandomInt(random_, smallest, 70); }

  Tensor Random(int64_t rows, int64_t columns) {
    Tensor real = RandomTensor(random_, {rows, columns}, DT_DOUBLE);
    if (GetParam() == DT_DOUBLE) return real;
    return RunOp("Complex", {real, RandomTensor(random_, {rows, columns}, DT_DOUBLE)},
                 {{"Tout", DT_COMPLEX128}});
  }

 private:
  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(All, LargeMatrixTest, testing::Values(DT_DOUBLE, DT_COMPLEX128));

TEST(OpenBlasTest, IsInstalled) {
  EXPECT_TRUE(openblas::IsAvailable()) << "scripts/install_packages.sh names its package";
}

TEST_P(LargeMatrixTest, SingularVectorsAreUnitaryAndMultiplyBack) {
  for (const Tensor& a : {Random(Side(16), 90), Random(150, Side(16))}) {
    const auto thin = RunOpOutputs("Svd", {a});
    EXPECT_TENSOR(Times(Times(thin[1], Diagonal(thin[0])), thin[2], false, true), a, kTolerance);
    EXPECT_TENSOR(RunOp("Svd", {a}, {{"compute_uv", false}}), thin[0], kTolerance);
    const auto full = RunOpOutputs("Svd", {a}, {{"full_matrices", true}});
    EXPECT_TENSOR(Times(full[1], full[1], true), Identity(a.dim_size(0)), kTolerance);
    EXPECT_TENSOR(Times(full[2], full[2], true), Identity(a.dim_size(1)), kTolerance);
  }
}

TEST_P(LargeMatrixTest, QrHasTheSignsOfTheSmallAlgorithm) {
  for (const Tensor& a : {Random(Side(), 90), Random(90, Side())}) {
    const auto rows = static_cast<int32>(a.dim_size(0));
    const Tensor few_columns = RunOp("Slice", {a, Vector({0, 0}), Vector({rows, 5})});
    for (const bool is_full : {false, true}) {
      const auto qr = RunOpOutputs("Qr", {a}, {{"full_matrices", is_full}});
      EXPECT_TENSOR(Times(qr[0], qr[1]), a, kTolerance);
      EXPECT_TENSOR(Times(qr[0], qr[0], true), Identity(qr[0].dim_size(1)), kTolerance);
      EXPECT_TENSOR(Band(qr[1], 0, -1), qr[1], 0);
      EXPECT_TENSOR(RunOp("Slice", {qr[0], Vector({0, 0}), Vector({rows, 5})}),
                    RunOp("Qr", {few_columns}), kTolerance);
    }
  }
}

TEST_P(LargeMatrixTest, SelfAdjointMatricesAreReadFromTheLowerTriangle) {
  const Tensor root = Random(Side(), 90);
  const Tensor a = Times(root, root, false, true);
  const Tensor lower = Band(a, -1, 0);
  const Tensor factor = RunOp("Cholesky", {lower});
  EXPECT_TENSOR(Times(factor, factor, false, true), a, kTolerance);
  const auto pairs = RunOpOutputs("SelfAdjointEigV2", {lower});
  EXPECT_TENSOR(Times(Times(pairs[1], Diagonal(pairs[0])), pairs[1], false, true), a, kTolerance);
  EXPECT_TENSOR(RunOp("SelfAdjointEigV2", {lower}, {{"compute_v", false}}), pairs[0], kTolerance);
  const Tensor failed = RunOp("Cholesky", {RunOp("Neg", {a})});
  EXPECT_TRUE(std::isnan(*static_cast<const double*>(failed.data())));
}

TEST_P(LargeMatrixTest, LuSolvesAndGivesTheDeterminant) {
  const int64_t n = Side();
  const Tensor a = Random(n, n);
  const Tensor x = Random(n, 5);
  for (const bool adjoint : {false, true}) {
    EXPECT_TENSOR(RunOp("MatrixSolve", {a, Times(a, x, adjoint)}, {{"adjoint", adjoint}}), x,
                  kTolerance);
  }
  EXPECT_TENSOR(Times(RunOp("MatrixInverse", {a}), a), Identity(n), kTolerance);
  const auto lu = RunOpOutputs("Lu", {a});
  const Tensor upper = Band(lu[0], 0, -1);
  const Tensor lower = RunOp("AddV2", {RunOp("Sub", {lu[0], upper}), Identity(n)});
  EXPECT_TENSOR(Times(lower, upper), RunOp("GatherV2", {a, lu[1], Scalar(0)}), kTolerance);
  const AttrMap to_real = {{"Tout", DT_DOUBLE}};
  const Tensor sizes =
      GetParam() == DT_DOUBLE ? RunOp("Abs", {lower}) : RunOp("ComplexAbs", {lower}, to_real);
  EXPECT_EQ(std::ranges::max(sizes.values<double>()), 1) << "each pivot has the largest magnitude";

  // Reversing the rows swaps n / 2 pairs.
  Tensor want = RunOp("Prod", {RunOp("MatrixDiagPart", {upper}), Scalar(0)});
  EXPECT_TENSOR(RunOp("MatrixDeterminant", {upper}), want, kTolerance);
  if (n / 2 % 2 == 1) want = RunOp("Neg", {want});
  EXPECT_TENSOR(RunOp("MatrixDeterminant", {RunOp("ReverseV2", {upper, Vector({0})})}), want,
                kTolerance);
}

TEST_P(LargeMatrixTest, ASquareRootSquares) {
  const int64_t n = Side();
  const Tensor a =
      RunOp("AddV2", {Random(n, n), RunOp("Mul", {Identity(n), Numbers(GetParam(), {}, {9})})});
  const Tensor root = RunOp("MatrixSquareRoot", {a});
  EXPECT_TENSOR(Times(root, root), a, kTolerance);
}

TEST_P(LargeMatrixTest, SingularAndNonFiniteMatricesAreRefused) {
  const int64_t n = Side();
  Tensor a = Random(n, n);
  EXPECT_ERROR(OpStatus("MatrixInverse", {RunOp("Sub", {a, Band(a, -1, 0)})}), InvalidArgument,
               "not invertible");
  *static_cast<double*>(a.data()) = std::nan("");
  EXPECT_ERROR(OpStatus("MatrixInverse", {a}), InvalidArgument, "not invertible");
  EXPECT_ERROR(OpStatus("SelfAdjointEigV2", {a}), InvalidArgument, "did not converge");
}

TEST_P(LargeMatrixTest, TriangularSolveReadsOneTriangleInEitherPrecision) {
  const DataType narrow = GetParam() == DT_DOUBLE ? DT_FLOAT : DT_COMPLEX64;
  const auto narrowed = [&](const Tensor& t) { return RunOp("Cast", {t}, {{"DstT", narrow}}); };
  for (int trial = 0; trial < 16; ++trial) {
    const bool lower = trial % 2 == 0;
    const bool adjoint = trial % 4 < 2;
    const int64_t n = trial < 4 ? 20 : Side();
    const Tensor a =
        RunOp("AddV2", {Random(n, n), RunOp("Mul", {Identity(n), Numbers(GetParam(), {}, {9})})});
    const Tensor x = Random(n, std::array{70, 1, 3, 40}[trial / 4]);
    const Tensor b = Times(lower ? Band(a, -1, 0) : Band(a, 0, -1), x, adjoint);
    const AttrMap attrs = {{"lower", lower}, {"adjoint", adjoint}};
    EXPECT_TENSOR(RunOp("MatrixTriangularSolve", {a, b}, attrs), x, kTolerance) << trial;
    EXPECT_TENSOR(RunOp("MatrixTriangularSolve", {narrowed(a), narrowed(b)}, attrs), narrowed(x))
        << trial;
  }
}

TEST_P(LargeMatrixTest, FastLeastSquaresAgreesWithTheSvd) {
  for (const Tensor& a : {Random(90, Side()), Random(Side(), 90), Random(4, 7)}) {
    const Tensor b = Random(a.dim_size(0), 6);
    EXPECT_TENSOR(RunOp("MatrixSolveLs", {a, b, Scalar(0.0)}),
                  RunOp("MatrixSolveLs", {a, b, Scalar(0.0)}, {{"fast", false}}), kTolerance);
    const Tensor x = RunOp("MatrixSolveLs", {a, b, Scalar(1.0)});
    EXPECT_TENSOR(Times(a, RunOp("Sub", {b, Times(a, x)}), true), x, kTolerance);
  }
}

TEST(LeastSquaresTest, StaysAccurateWhereTheNormalEquationsAreNot) {
  for (const double gap : {1e-3, 1e-7}) {
    const Tensor a = Values<double>({3, 2}, {1, 1, 1, 1 + gap, 1, 1 - gap});
    const Tensor x = Values<double>({2, 1}, {2, -3});
    EXPECT_TENSOR(RunOp("MatrixSolveLs", {a, RunOp("MatMul", {a, x}), Scalar(0.0)}), x,
                  1e-14 / gap);
  }
}

}  // namespace
}  // namespace graphrun::test
