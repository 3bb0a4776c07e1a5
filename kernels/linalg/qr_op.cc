// The QR decomposition, by Householder reflections. For small matrices it takes the steps of
// Eigen's HouseholderQR, which itself takes several times as long to compile.
#include "kernels/cpu/lapack.h"

#include <Eigen/Householder>

namespace graphrun {
namespace {

struct QrDecomposition {
  static constexpr MatrixShapeRule kShapes = QrShapes;

  explicit QrDecomposition(const NodeInfo& node) : is_full(node.attrs.at("full_matrices").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    DenseMatrix<T> r = operands.Input(0);
    const int64_t rows = r.rows();
    const int64_t steps = std::min(rows, r.cols());
    const int64_t q_columns = is_full ? rows : steps;
    if (r.size() >= 48 * 48 && Lapack<T>::Suits(r, /*smallest_side=*/16)) {
      operands.SetOutput(0, Lapack<T>::FactorQr(&r, q_columns));
      operands.SetOutput(1, r.topRows(q_columns).template triangularView<Eigen::Upper>());
      return OkStatus();
    }
    std::vector<T> factors(steps);
    std::vector<T> scratch(std::max(rows, r.cols()));

    // The vector of reflection k is kept below the diagonal, in column k.
    const auto reflect = [&](int64_t k, T factor, DenseMatrix<T>* matrix, int64_t first_column) {
      matrix->bottomRightCorner(rows - k, matrix->cols() - first_column)
          .applyHouseholderOnTheLeft(r.col(k).tail(rows - k - 1), factor, scratch.data());
    };
    for (int64_t k = 0; k < steps; ++k) {
      double diagonal = 0;
      r.col(k).tail(rows - k).makeHouseholderInPlace(factors[k], diagonal);
      r(k, k) = diagonal;
      reflect(k, factors[k], &r, k + 1);
    }
    DenseMatrix<T> q = DenseMatrix<T>::Identity(rows, q_columns);
    for (int64_t k = steps - 1; k >= 0; --k) {
      reflect(k, Eigen::numext::conj(factors[k]), &q, k);
      r.col(k).tail(rows - k - 1).setZero();
    }
    operands.SetOutput(0, q);
    operands.SetOutput(1, r.topRows(q.cols()));
    return OkStatus();
  }

  bool is_full;
};

REGISTER_KERNEL_BUILDER(Name("Qr").Device(DEVICE_CPU), MatrixOp<QrDecomposition>);

}  // namespace
}  // namespace graphrun
