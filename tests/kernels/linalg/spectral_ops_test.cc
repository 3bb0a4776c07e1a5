// Eig and the functions of a matrix.
#include <cmath>
#include <numbers>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor MatrixTimes(const Tensor& a, const Tensor& b) { return RunOp("BatchMatMulV2", {a, b}); }
Tensor AsComplex(const Tensor& x) { return RunOp("Cast", {x}, {{"DstT", DT_COMPLEX128}}); }
Tensor TwoByTwo(const std::vector<double>& values) { return Numbers(DT_DOUBLE, {2, 2}, values); }

Tensor RandomComplexMatrices(int seed) {
  std::mt19937 random(seed);
  const Tensor real = RandomTensor(random, {2, 5, 5}, DT_DOUBLE);
  const Tensor imaginary = RandomTensor(random, {2, 5, 5}, DT_DOUBLE);
  return RunOp("Complex", {real, imaginary}, {{"Tout", DT_COMPLEX128}});
}

TEST(EigTest, AMatrixStretchesItsEigenvectorsByItsEigenvalues) {
  const Tensor complex = RandomComplexMatrices(1);
  for (const Tensor& a : {complex, RunOp("Real", {complex}, {{"Tout", DT_DOUBLE}})}) {
    const std::vector<Tensor> pairs = RunOpOutputs("Eig", {a}, {{"Tout", DT_COMPLEX128}});
    EXPECT_TENSOR(MatrixTimes(AsComplex(a), pairs[1]),
                  MatrixTimes(pairs[1], RunOp("MatrixDiag", {pairs[0]})), 1e-10);
  }
}

TEST(EigTest, ASingularMatrixKeepsItsEigenvaluesOfZero) {
  for (const double last : {2.0, 0.0}) {
    const Tensor a = AsComplex(TwoByTwo({0, 0, 0, last}));
    const std::vector<Tensor> pairs = RunOpOutputs("Eig", {a}, {{"Tout", DT_COMPLEX128}});
    EXPECT_TENSOR(pairs[0], AsComplex(Vector({0.0, last})));
    EXPECT_TENSOR(pairs[1], AsComplex(TwoByTwo({1, 0, 0, 1})));
  }
}

TEST(EigTest, SortsOnlyForAComplexMatrixAndRefusesWhatItCannotDecompose) {
  const AttrMap attrs = {{"Tout", DT_COMPLEX128}, {"compute_v", false}};
  EXPECT_TENSOR(RunOp("Eig", {TwoByTwo({-3, 1, 0, 2})}, attrs), AsComplex(Vector({-3.0, 2.0})));
  EXPECT_TENSOR(RunOp("Eig", {AsComplex(TwoByTwo({-3, 1, 0, 2}))}, attrs),
                AsComplex(Vector({2.0, -3.0})));
  EXPECT_ERROR(OpStatus("Eig", {TwoByTwo({std::nan(""), 0, 0, 1})}, attrs), InvalidArgument,
               "finite");
  EXPECT_ERROR(OpStatus("Eig", {Iota({2, 2})}, attrs), InvalidArgument, "Tout must be complex64");
}

TEST(MatrixFunctionTest, TheExponentialOfAGeneratorIsARotation) {
  for (const double angle : {0.0, 0.4, 50.0}) {
    EXPECT_TENSOR(RunOp("MatrixExponential", {TwoByTwo({0, -angle, angle, 0})}),
                  TwoByTwo({std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)}));
  }
}

TEST(MatrixFunctionTest, RootsAndLogarithmsAreUndone) {
  const Tensor a = RandomComplexMatrices(2);
  const Tensor root = RunOp("MatrixSquareRoot", {a});
  EXPECT_TENSOR(MatrixTimes(root, root), a, 1e-10);
  EXPECT_TENSOR(RunOp("MatrixExponential", {RunOp("MatrixLogarithm", {a})}), a, 1e-10);
}

TEST(MatrixFunctionTest, ElementsMayHaveSquaresThatAreOutOfRange) {
  for (const double size : {1e300, 1e-300}) {
    const Tensor a = AsComplex(TwoByTwo({5 * size, 4 * size, 4 * size, 5 * size}));
    const auto times = [](const Tensor& x, double factor) {
      return RunOp("Mul", {x, AsComplex(Scalar(factor))});
    };
    EXPECT_TENSOR(times(RunOp("MatrixSquareRoot", {a}), 1 / std::sqrt(size)),
                  AsComplex(TwoByTwo({2, 1, 1, 2})), 1e-10);
    const double log3 = std::log(3.0);
    const double diagonal = std::log(size) + log3;
    EXPECT_TENSOR(RunOp("MatrixLogarithm", {a}),
                  AsComplex(TwoByTwo({diagonal, log3, log3, diagonal})), 1e-10);
    EXPECT_TENSOR(times(RunOpOutputs("Eig", {a}, {{"Tout", DT_COMPLEX128}})[0], 1 / size),
                  AsComplex(Vector({1.0, 9.0})), 1e-10);
  }
}

TEST(MatrixFunctionTest, ATriangleKeepsATinyEigenvalueBesideAHugeOne) {
  EXPECT_TENSOR(RunOp("MatrixLogarithm", {AsComplex(TwoByTwo({1e300, 0, 0, 1e-300}))}),
                AsComplex(TwoByTwo({std::log(1e300), 0, 0, std::log(1e-300)})), 1e-10);
}

// The decomposition fails on the small block, which under AddressSanitizer must do no harm.
TEST(MatrixFunctionTest, ABlockThatDoesNotConvergeIsNotReadPast) {
  const Tensor a = Numbers(DT_DOUBLE, {3, 3}, {5e-200, 4e-200, 0, 4e-200, 5e-200, 0, 0, 0, 1});
  const Tensor root = RunOp("MatrixSquareRoot", {a});
  const double last = root.values<double>().back();
  EXPECT_TRUE(std::isnan(last) || last == 1) << last;
}

TEST(MatrixFunctionTest, NeedNoEigenvectors) {
  EXPECT_TENSOR(RunOp("MatrixSquareRoot", {TwoByTwo({4, 1, 0, 4})}), TwoByTwo({2, 0.25, 0, 2}));
  EXPECT_TENSOR(RunOp("MatrixLogarithm", {AsComplex(TwoByTwo({1, 7, 0, 1}))}),
                AsComplex(TwoByTwo({0, 7, 0, 0})));
}

TEST(MatrixFunctionTest, WhatDoesNotExistIsNotANumber) {
  const Tensor none = TwoByTwo(std::vector(4, std::nan("")));
  EXPECT_TENSOR(RunOp("MatrixSquareRoot", {TwoByTwo({4, 1, 0, -1})}), none);
  EXPECT_TENSOR(RunOp("MatrixSquareRoot", {TwoByTwo({0, -2, 2, 0})}), TwoByTwo({1, -1, 1, 1}));
  EXPECT_TENSOR(RunOp("MatrixExponential", {none}), none);
  const Tensor logarithm = RunOp("MatrixLogarithm", {AsComplex(TwoByTwo({1, 0, 0, 0}))});
  EXPECT_TENSOR(RunOp("Real", {logarithm}, {{"Tout", DT_DOUBLE}}), none);
}

TEST(CholeskyGradTest, ReadsTheLowerTrianglesAndGivesASymmetricMatrix) {
  for (const char* op : {"CholeskyGrad", "BatchCholeskyGrad"}) {
    // The factor's corner is the root of a[1,1] - a[1,0]^2 / a[0,0], for a = [4 2; 2 2].
    EXPECT_TENSOR(RunOp(op, {TwoByTwo({2, 9, 1, 1}), TwoByTwo({0, 9, 0, 1})}),
                  TwoByTwo({0.125, -0.25, -0.25, 0.5}));
  }
  EXPECT_ERROR(OpStatus("CholeskyGrad", {Iota({2, 2}), Iota({1, 2, 2})}), InvalidArgument,
               "grad_must_have_the_shape_of_l");
}

}  // namespace
}  // namespace graphrun::test
