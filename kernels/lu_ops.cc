// Determinants, inverses and solutions, by LU decomposition with partial pivoting.
#include "kernels/cpu/matrix_op.h"

#include <Eigen/LU>

namespace graphrun {
namespace {

template <typename T>
using Lu = Eigen::PartialPivLU<DenseMatrix<T>>;

// Only a pivot of exactly zero, or NaN, counts as singular.
template <typename T>
Status SolveInto(const MatrixOperands<T>& operands, const DenseMatrix<T>& a,
                 const DenseMatrix<T>& b) {
  const Lu<T> lu(a);
  for (int64_t i = 0; i < a.rows(); ++i) {
    if (!(std::abs(lu.matrixLU()(i, i)) > 0))
      return errors::InvalidArgument("the matrix is not invertible");
  }
  operands.SetOutput(0, lu.solve(b));
  return OkStatus();
}

struct Determinant {
  static constexpr MatrixShapeRule kShapes = DeterminantShapes;

  // Summing logarithms keeps a partial product from overflowing where the whole does not.
  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> a = operands.Input(0);
    T sign = 1;
    double log_magnitude = 0;
    if (a.size() > 0) {
      const Lu<T> lu(a);
      sign = static_cast<double>(lu.permutationP().determinant());
      for (int64_t i = 0; i < a.rows(); ++i) {
        const T pivot = lu.matrixLU()(i, i);
        log_magnitude += std::log(std::abs(pivot));
        if (pivot != T(0)) sign *= pivot / std::abs(pivot);
      }
    }
    operands.SetOutput(0, DenseMatrix<T>::Constant(1, 1, sign * std::exp(log_magnitude)));
    return OkStatus();
  }
};

struct Inverse {
  static constexpr MatrixShapeRule kShapes = SquareShapes;

  explicit Inverse(const NodeInfo& node) : adjoint(node.attrs.at("adjoint").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> a = operands.Input(0, adjoint);
    return SolveInto<T>(operands, a, DenseMatrix<T>::Identity(a.rows(), a.rows()));
  }

  bool adjoint;
};

struct Solve {
  static constexpr MatrixShapeRule kShapes = SolveShapes;

  explicit Solve(const NodeInfo& node) : adjoint(node.attrs.at("adjoint").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    return SolveInto(operands, operands.Input(0, adjoint), operands.Input(1));
  }

  bool adjoint;
};

REGISTER_CPU_MATRIX_OP("MatrixDeterminant", Determinant);
REGISTER_CPU_MATRIX_OP("MatrixInverse", Inverse);
REGISTER_CPU_MATRIX_OP("MatrixSolve", Solve);

}  // namespace
}  // namespace graphrun
