// MatrixSolveLs: by the normal equations where that is allowed and accurate, or else by the SVD.
#include "kernels/cpu/cholesky.h"
#include "kernels/cpu/svd.h"
#include "kernels/cpu/triangular_solve.h"

namespace graphrun {
namespace {

// Solves factor * adjoint(factor) * x = b. Read by rows, an Eigen matrix is its transpose.
template <typename T>
DenseMatrix<T> SolveByCholesky(const DenseMatrix<T>& factor, const DenseMatrix<T>& b) {
  DenseMatrix<T> x = b.adjoint();
  for (const bool is_adjoint : {true, false}) {
    TriangularSystem<T>{factor.data(), factor.rows(), /*is_lower=*/false, is_adjoint}.Solve(
        x.data(), b.cols());
  }
  return x.adjoint();
}

// Squaring the matrix squares its condition. So this gives nothing where the factor's diagonal
// shows that over half the digits would be lost, or where the square leaves the range of double.
template <typename T>
std::optional<DenseMatrix<T>> SolveNormalEquations(const DenseMatrix<T>& a, const DenseMatrix<T>& b,
                                                   double regularizer) {
  const bool is_wide = a.rows() < a.cols();
  const DenseMatrix<T> adjoint = a.adjoint();
  DenseMatrix<T> factor = Lapack<T>::Suits(a, /*smallest_side=*/16) ? Lapack<T>::Gram(a, is_wide)
                          : is_wide                                 ? MatrixProduct(a, adjoint)
                                                                    : MatrixProduct(adjoint, a);
  factor.diagonal().array() += regularizer;
  if (!FactorCholesky(&factor)) return std::nullopt;
  const double smallest = factor.diagonal().real().minCoeff();
  const double largest = factor.diagonal().real().maxCoeff();
  if (!(smallest > 1e-4 * largest && smallest > 1e-100 && largest < 1e100)) return std::nullopt;

  // A second round, on what the first leaves over, wins most of the lost digits back.
  const auto fitted = [&](const DenseMatrix<T>& x) {
    return is_wide ? MatrixProduct(a, MatrixProduct(adjoint, x)) : MatrixProduct(a, x);
  };
  const auto right_side = [&](const DenseMatrix<T>& rest) {
    return is_wide ? rest : MatrixProduct(adjoint, rest);
  };
  DenseMatrix<T> x = SolveByCholesky(factor, right_side(b));
  x += SolveByCholesky<T>(factor, right_side(b - fitted(x)) - regularizer * x);
  if (is_wide) x = MatrixProduct(adjoint, x);
  if (!IsFinite(x)) return std::nullopt;
  return x;
}

// The solution of least norm. With `fast` it is regularised, and the matrix needs full rank unless
// the regulariser is positive. Without, singular values within rounding error of zero are dropped.
struct LeastSquares {
  static constexpr MatrixShapeRule kShapes = LeastSquaresShapes;

  explicit LeastSquares(const NodeInfo& node) : fast(node.attrs.at("fast").b()) {
    const DataType dtype = node.input_types[0];
    const bool is_double = dtype == DT_DOUBLE || dtype == DT_COMPLEX128;
    epsilon =
        is_double ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  }

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const double regularizer = operands.Scalar(2);
    if (!(regularizer >= 0))
      return errors::InvalidArgument("l2_regularizer must not be negative, found ", regularizer);
    const DenseMatrix<T> a = operands.Input(0);
    const DenseMatrix<T> b = operands.Input(1);
    if (a.size() == 0) return OkStatus();
    if (!IsFinite(a)) {
      operands.SetOutput(0, DenseMatrix<T>::Constant(a.cols(), b.cols(), std::nan("")));
      return OkStatus();
    }
    if (fast && b.size() > 0) {
      if (const auto x = SolveNormalEquations(a, b, regularizer)) {
        operands.SetOutput(0, *x);
        return OkStatus();
      }
    }
    const SingularValues<T> svd = DecomposeSingular(a, SingularVectors::kThin);
    const double noise = svd.values[0] * epsilon * static_cast<double>(svd.values.size());
    DenseMatrix<T> projected = svd.u.adjoint();
    for (int64_t i = 0; i < projected.rows(); ++i) {
      const double value = svd.values[i];
      if (fast && value == 0 && regularizer == 0) {
        return errors::InvalidArgument(
            "the matrix lacks full rank; raise l2_regularizer, or set fast to false");
      }
      projected.row(i) *= fast ? 1 / (value + regularizer / value) : value > noise ? 1 / value : 0;
    }
    operands.SetOutput(0, MatrixProduct(svd.v, MatrixProduct(projected, b)));
    return OkStatus();
  }

  bool fast;
  double epsilon;
};

REGISTER_CPU_MATRIX_OP("MatrixSolveLs", LeastSquares);

}  // namespace
}  // namespace graphrun
