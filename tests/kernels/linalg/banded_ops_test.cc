#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// The square matrices that have these diagonals, from `highest` down.
Tensor FromDiagonals(const Tensor& diagonals, int lowest, int highest) {
  const Tensor size = Scalar(static_cast<int32>(diagonals.shape().dim_sizes().back()));
  return RunOp("MatrixDiagV3", {diagonals, Vector({lowest, highest}), size, size, Scalar(0.0)},
               {{"align", "LEFT_RIGHT"}});
}

TEST(BandedTriangularSolveTest, EqualsTheDenseSolverAndBroadcasts) {
  std::mt19937 random(1);
  const Tensor bands = RunOp("Exp", {RandomTensor(random, {2, 1, 3, 5}, DT_DOUBLE)});
  const Tensor rhs = RandomTensor(random, {3, 5, 2}, DT_DOUBLE);
  for (const bool lower : {false, true}) {
    for (const bool adjoint : {false, true}) {
      const AttrMap attrs = {{"lower", lower}, {"adjoint", adjoint}};
      const Tensor dense = FromDiagonals(bands, lower ? -2 : 0, lower ? 0 : 2);
      EXPECT_TENSOR(RunOp("BandedTriangularSolve", {bands, rhs}, attrs),
                    RunOp("MatrixTriangularSolve", {dense, rhs}, attrs), 1e-10);
    }
  }
  EXPECT_ERROR(OpStatus("BandedTriangularSolve", {Iota({1, 2}), Iota({2, 1})}), InvalidArgument,
               "not invertible");
  EXPECT_ERROR(OpStatus("BandedTriangularSolve", {Iota({0, 2}), Iota({2, 1})}), InvalidArgument,
               "one band");
}

TEST(TridiagonalTest, EqualsTheDenseOps) {
  std::mt19937 random(2);
  const Tensor diagonals = RandomTensor(random, {2, 3, 6}, DT_DOUBLE);
  const Tensor rhs = RandomTensor(random, {2, 6, 2}, DT_DOUBLE);
  const Tensor dense = FromDiagonals(diagonals, -1, 1);
  std::vector<Tensor> factors = RunOpOutputs("Split", {Scalar(1), diagonals}, {{"num_split", 3}});
  factors.push_back(rhs);
  EXPECT_TENSOR(RunOp("TridiagonalMatMul", factors), RunOp("BatchMatMulV2", {dense, rhs}));
  for (const AttrMap& attrs :
       {AttrMap(), AttrMap{{"partial_pivoting", false}}, AttrMap{{"perturb_singular", true}}}) {
    EXPECT_TENSOR(RunOp("TridiagonalSolve", {diagonals, rhs}, attrs),
                  RunOp("MatrixSolve", {dense, rhs}), 1e-9);
  }
}

TEST(TridiagonalTest, AZeroPivotGivesNotANumberUnlessItIsSwappedOrPerturbed) {
  const Tensor ones = Values<float>({2, 1}, {1, 1});
  const Tensor none = Values<float>({2, 1}, {std::nanf(""), std::nanf("")});
  const Tensor swap = Values<float>({3, 2}, {1, 0, 0, 0, 0, 1});
  EXPECT_TENSOR(RunOp("TridiagonalSolve", {swap, ones}), ones);
  EXPECT_TENSOR(RunOp("TridiagonalSolve", {swap, ones}, {{"partial_pivoting", false}}), none);
  const Tensor singular = Values<float>({3, 2}, {0, 0, 1, 0, 0, 0});
  EXPECT_TENSOR(RunOp("TridiagonalSolve", {singular, ones}), none);
  EXPECT_TENSOR(RunOp("TridiagonalSolve", {singular, ones}, {{"perturb_singular", true}}),
                Values<float>({2, 1}, {1, 1 / std::numeric_limits<float>::epsilon()}));
  EXPECT_ERROR(OpStatus("TridiagonalSolve", {swap, ones},
                        {{"partial_pivoting", false}, {"perturb_singular", true}}),
               InvalidArgument, "needs partial_pivoting");
  EXPECT_ERROR(OpStatus("TridiagonalSolve", {Iota({2, 2}), ones}), InvalidArgument, "3 rows");
}

}  // namespace
}  // namespace graphrun::test
