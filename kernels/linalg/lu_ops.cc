// LU decomposition with partial pivoting, and determinants, inverses and solutions by way of it.
#include "kernels/cpu/lu.h"

namespace graphrun {
namespace {

// Only a pivot of exactly zero, or NaN, counts as singular.
template <typename T>
Status CheckInvertible(const Lu<T>& lu) {
  for (int64_t i = 0; i < lu.factors().rows(); ++i) {
    if (!(std::abs(lu.factors()(i, i)) > 0))
      return errors::InvalidArgument("the matrix is not invertible");
  }
  return OkStatus();
}

template <typename T>
Status SolveInto(const MatrixOperands<T>& operands, DenseMatrix<T> a, DenseMatrix<T> b) {
  const Lu<T> lu(std::move(a));
  TF_RETURN_IF_ERROR(CheckInvertible(lu));
  operands.SetOutput(0, lu.Solve(std::move(b)));
  return OkStatus();
}

struct LuFactors {
  static constexpr MatrixShapeRule kShapes = LuShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const Lu<T> lu(operands.Input(0));
    TF_RETURN_IF_ERROR(CheckInvertible(lu));
    DenseMatrix<T> original_rows(lu.factors().rows(), 1);
    std::ranges::transform(lu.OriginalRows(), original_rows.data(),
                           [](int64_t row) { return static_cast<double>(row); });
    operands.SetOutput(0, lu.factors());
    operands.SetOutput(1, original_rows);
    return OkStatus();
  }
};

// A determinant is sign * exp(log_magnitude). Summing logarithms keeps a partial product from
// overflowing where the whole does not.
template <typename T>
struct SignedLog {
  explicit SignedLog(DenseMatrix<T> a) {
    if (a.size() == 0) return;
    const Lu<T> lu(std::move(a));
    sign = lu.SignOfPermutation();
    for (int64_t i = 0; i < lu.factors().rows(); ++i) {
      const T pivot = lu.factors()(i, i);
      log_magnitude += std::log(std::abs(pivot));
      if (pivot != T(0)) sign *= pivot / std::abs(pivot);
    }
  }

  T sign = 1;
  double log_magnitude = 0;
};

struct Determinant {
  static constexpr MatrixShapeRule kShapes = DeterminantShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const auto [sign, log_magnitude] = SignedLog<T>(operands.Input(0));
    operands.SetOutput(0, DenseMatrix<T>::Constant(1, 1, sign * std::exp(log_magnitude)));
    return OkStatus();
  }
};

struct LogDeterminant {
  static constexpr MatrixShapeRule kShapes = LogDeterminantShapes;

  // A singular matrix has the sign 0.
  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const auto [sign, log_magnitude] = SignedLog<T>(operands.Input(0));
    operands.SetOutput(0, DenseMatrix<T>::Constant(1, 1, std::isinf(log_magnitude) ? T(0) : sign));
    operands.SetOutput(1, DenseMatrix<T>::Constant(1, 1, log_magnitude));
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

REGISTER_KERNEL_BUILDER(Name("Lu").Device(DEVICE_CPU), MatrixOp<LuFactors>);
REGISTER_KERNEL_BUILDER(Name("LogMatrixDeterminant").Device(DEVICE_CPU), MatrixOp<LogDeterminant>);
REGISTER_CPU_MATRIX_OP("MatrixDeterminant", Determinant);
REGISTER_CPU_MATRIX_OP("MatrixInverse", Inverse);
REGISTER_CPU_MATRIX_OP("MatrixSolve", Solve);

}  // namespace
}  // namespace graphrun
