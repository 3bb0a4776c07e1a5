// Svd, and least squares by way of it.
#include "kernels/cpu/svd.h"

namespace graphrun {
namespace {

// A matrix with NaN or an infinity gives NaN throughout.
struct Svd {
  static constexpr MatrixShapeRule kShapes = SvdShapes;

  explicit Svd(const NodeInfo& node) {
    if (!node.attrs.at("compute_uv").b()) return;
    vectors = node.attrs.at("full_matrices").b() ? SingularVectors::kFull : SingularVectors::kThin;
  }

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> a = operands.Input(0);
    const SingularValues<T> svd = a.size() > 0 && a.allFinite() ? DecomposeSingular(a, vectors)
                                                                : Degenerate<T>(a.rows(), a.cols());
    operands.SetOutput(0, svd.values.template cast<T>());
    if (vectors != SingularVectors::kNone) {
      operands.SetOutput(1, svd.u);
      operands.SetOutput(2, svd.v);
    }
    return OkStatus();
  }

  // Any basis will do for an empty matrix.
  template <typename T>
  SingularValues<T> Degenerate(int64_t rows, int64_t columns) const {
    const int64_t rank = std::min(rows, columns);
    const auto basis = [&](int64_t size) -> DenseMatrix<T> {
      const int64_t count = vectors == SingularVectors::kFull ? size : rank;
      if (rank == 0) return DenseMatrix<T>::Identity(size, count);
      return DenseMatrix<T>::Constant(size, count, std::nan(""));
    };
    return {Eigen::VectorXd::Constant(rank, std::nan("")), basis(rows), basis(columns)};
  }

  SingularVectors vectors = SingularVectors::kNone;
};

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
    if (!a.allFinite()) {
      operands.SetOutput(0, DenseMatrix<T>::Constant(a.cols(), b.cols(), std::nan("")));
      return OkStatus();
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
    const DenseMatrix<T> weights = projected * b;
    operands.SetOutput(0, svd.v * weights);
    return OkStatus();
  }

  bool fast;
  double epsilon;
};

REGISTER_CPU_MATRIX_OP("Svd", Svd);
REGISTER_CPU_MATRIX_OP("MatrixSolveLs", LeastSquares);

}  // namespace
}  // namespace graphrun
