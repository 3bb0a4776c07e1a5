#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

// The op on a well-conditioned matrix, x x' + 1 or just x + 3, and on any further inputs.
GradientCase::Build OnRegular(const std::string& op, bool is_hermitian, const AttrMap& attrs = {}) {
  return [=](TestGraph& g, Names in) -> Names {
    const DataType dtype = ValueOf(g.get()->FindTensor(in[0])).dtype();
    const std::string x =
        is_hermitian ? g.Op("BatchMatMulV2", {in[0], in[0]}, {{"adj_y", true}}) : in[0];
    const std::string shift = g.Const(Numbers(dtype, {}, {is_hermitian ? 1. : 3.}));
    in[0] = g.Op("MatrixSetDiag", {x, g.Op("Add", {g.Op("MatrixDiagPart", {x}), shift})});
    return {g.Op(op, in, attrs)};
  };
}

// Vectors are defined only up to a phase, which |v|^2 is blind to.
std::string SquaredMagnitudes(TestGraph& g, const std::string& v) {
  const bool is_complex = DataTypeIsComplex(ValueOf(g.get()->FindTensor(v)).dtype());
  return g.Op("Mul", {v, is_complex ? g.Op("Conj", {v}) : v});
}

GradientCase::Build Eigenpairs(const std::string& op) {
  return [op](TestGraph& g, const Names& in) -> Names {
    const std::string values = g.Op(op, in);
    return {values, SquaredMagnitudes(g, values + ":1")};
  };
}

GradientCase::Build SingularTriplets(const std::string& op) {
  return [op](TestGraph& g, const Names& in) -> Names {
    const std::string s = g.Op(op, in);
    return {s, SquaredMagnitudes(g, s + ":1"),
            g.Op("BatchMatMulV2", {s + ":1", s + ":2"}, {{"adj_y", true}})};
  };
}

const AttrMap kAdjoint = {{"adjoint", true}};

const GradientCases kSolvers(
    "Solvers", kRealAndComplex,
    {
        {"Cholesky", {X({2, 3, 3})}, OnRegular("Cholesky", true)},
        {"MatrixInverse", {X({2, 3, 3})}, OnRegular("MatrixInverse", false)},
        {"AdjointInverse", {X({3, 3})}, OnRegular("MatrixInverse", false, kAdjoint)},
        {"MatrixDeterminant", {X({2, 3, 3})}, OnRegular("MatrixDeterminant", false)},
        {"LogMatrixDeterminant", {X({2, 3, 3})}},
        {"Qr", {X({2, 4, 2})}},
        {"Qr", {X({3, 3})}},
        {"Qr", {X({2, 4})}},
        {"MatrixSolve", {X({3, 3}), X({3, 2})}, OnRegular("MatrixSolve", false)},
        {"AdjointSolve", {X({3, 3}), X({3, 2})}, OnRegular("MatrixSolve", false, kAdjoint)},
        {"LowerSolve", {X({3, 3}), X({2, 3, 2})}, OnRegular("MatrixTriangularSolve", false)},
        {"UpperSolve",
         {X({2, 3, 3}), X({3, 1})},
         OnRegular("MatrixTriangularSolve", false, {{"adjoint", true}, {"lower", false}})},
        {"MatrixSolveLs", {X({4, 2}), X({4, 2}), X({}, 0.1, 0.2).As(DT_DOUBLE)}},
        {"MatrixSolveLs", {X({2, 4}), X({2, 2}), X({}, 0.1, 0.2).As(DT_DOUBLE)}},
        {"Eigenpairs", {X({3, 3})}, Eigenpairs("SelfAdjointEigV2")},
        {"SelfAdjointEigV2", {X({3, 3})}, {{"compute_v", false}}, {.outputs = {0}}},
        {"TallSvd", {X({4, 2})}, SingularTriplets("Svd")},
        {"WideSvd", {X({2, 2, 3})}, SingularTriplets("Svd")},
        {"Svd", {X({3, 2})}, {{"compute_uv", false}}, {.outputs = {0}}},
    });

const GradientCases kOldNames(
    "OldNames", kReal,
    {
        {"BatchCholesky", {X({1, 2, 2})}, OnRegular("BatchCholesky", true)},
        {"BatchMatrixInverse", {X({1, 2, 2})}, OnRegular("BatchMatrixInverse", false)},
        {"BatchMatrixDeterminant", {X({1, 2, 2})}, OnRegular("BatchMatrixDeterminant", false)},
        {"BatchMatrixSolve", {X({1, 2, 2}), X({1, 2, 1})}, OnRegular("BatchMatrixSolve", false)},
        {"BatchMatrixTriangularSolve",
         {X({1, 2, 2}), X({1, 2, 1})},
         OnRegular("BatchMatrixTriangularSolve", false)},
        {"BatchMatrixSolveLs", {X({1, 3, 2}), X({1, 3, 1}), Scalar(0.1)}},
        {"BatchSelfAdjointEigV2", {X({1, 2, 2})}, Eigenpairs("BatchSelfAdjointEigV2")},
        {"BatchSvd", {X({1, 3, 2})}, SingularTriplets("BatchSvd")},
        {"BatchMatrixBandPart", {X({1, 2, 2}), Scalar<int64>(0), Scalar<int64>(1)}},
        {"BatchMatrixDiag", {X({1, 2})}},
        {"BatchMatrixDiagPart", {X({1, 2, 2})}},
        {"BatchMatrixSetDiag", {X({1, 2, 2}), X({1, 2})}},
    });

const GradientCases kDiagonals(
    "Diagonals", kReal,
    {
        {"MatrixBandPart", {X({3, 4}), 1, 0}},
        {"MatrixDiag", {X({2, 3})}},
        {"MatrixDiagPart", {X({2, 3})}},
        {"MatrixSetDiag", {X({2, 3}), X({2})}},
        {"MatrixDiagV2", {X({2, 3}), Ints{0, 1}, -1, -1, X({})}},
        {"MatrixDiagV3", {X({2, 3}), Ints{-1, 0}, 3, 4, X({})}, {{"align", "LEFT_RIGHT"}}},
        {"MatrixDiagPartV2", {X({3, 3}), 1, X({})}},
        {"MatrixDiagPartV3", {X({3, 4}), Ints{-1, 2}, X({})}},
        {"MatrixSetDiagV2", {X({3, 3}), X({2}), -1}},
        {"MatrixSetDiagV3", {X({3, 3}), X({3, 3}), Ints{-1, 1}}},
    });

const GradientCases kEinsums(
    "Einsums", kRealAndComplex,
    {
        {"Einsum", {X({2, 3}), X({3, 4})}, {{"equation", "ab,bc->ca"}}},
        {"Einsum", {X({2, 1, 3}), X({3, 2, 4})}, {{"equation", "a...b,b...c->c...a"}}},
        {"Einsum", {X({3}), X({2, 3, 2})}, {{"equation", "b,...bc->..."}}},
        {"Einsum", {X({2, 2, 3}), X({2})}, {{"equation", "aab,a->a"}}},
        {"Einsum", {X({2, 3, 3})}, {{"equation", "...ii->..."}}},
        {"Einsum", {X({2, 3})}, {{"equation", "ab->"}}},
    });

const GradientCases kMixedProducts(
    "MixedProducts", kFloat,
    {
        {"SparseMatMul", {X({3, 2}), X({3, 4})}, {{"transpose_a", true}}},
        {"SparseMatMul", {X({2, 3}), Iota({4, 3}, DT_BFLOAT16)}, {{"transpose_b", true}}},
        {"BatchMatMulV3", {X({2, 1, 3, 2}), X({2, 3, 4})}, {{"Tout", DT_FLOAT}, {"adj_x", true}}},
    });

// The eigenvalues lie well apart, so that no small step changes their order.
GradientCase::Build GeneralEigenpairs(bool with_vectors) {
  return [with_vectors](TestGraph& g, const Names& in) -> Names {
    const DataType dtype = ValueOf(g.get()->FindTensor(in[0])).dtype();
    const std::string spread = g.Const(Numbers(dtype, {3, 3}, {1, 0, 0, 0, 4, 0, 0, 0, 8}));
    const std::string values = g.Op("Eig", {g.Op("Add", {in[0], spread})},
                                    {{"Tout", DT_COMPLEX128}, {"compute_v", with_vectors}});
    return with_vectors ? Names{values, SquaredMagnitudes(g, values + ":1")} : Names{values};
  };
}

const X kThreeDiagonals({2, 3, 4}, 0.5, 2);
const X kDiagonalRow({2, 1, 3});

const GradientCases kSpectralAndBanded(
    "Solvers", kRealAndComplex,
    {
        {"Eig", {X({2, 3, 3}, -0.5, 0.5)}, GeneralEigenpairs(true)},
        {"EigWithoutVectors", {X({3, 3}, -0.5, 0.5)}, GeneralEigenpairs(false)},
        {"MatrixExponential", {X({2, 3, 3})}},
        {"MatrixSquareRoot", {X({2, 3, 3})}, OnRegular("MatrixSquareRoot", false)},
        {"BandedTriangularSolve", {kThreeDiagonals, X({4, 2})}},
        {"BandedTriangularSolve", {X({1, 3}, 1, 2), X({2, 3, 2})}, kAdjoint},
        {"BandedTriangularSolve", {X({2, 3}, 1, 2), X({3, 2})}, {{"lower", false}}},
        {"TridiagonalMatMul", {kDiagonalRow, kDiagonalRow, kDiagonalRow, X({2, 3, 2})}},
        {"TridiagonalSolve", {X({3, 3}).Holding({1, -1, 7, 0.5, 3, 4, 9, 2, 1}), X({3, 2})}},
        {"TridiagonalSolve", {X({2, 3, 1}, 1, 2), X({2, 1, 2})}},
    });

const GradientCases kLogarithm(
    "Solvers", kComplex, {{"MatrixLogarithm", {X({3, 3})}, OnRegular("MatrixLogarithm", false)}});

}  // namespace
}  // namespace graphrun::test
