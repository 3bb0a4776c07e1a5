// The singular value decomposition.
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
    const SingularValues<T> svd = a.size() > 0 && IsFinite(a) ? DecomposeSingular(a, vectors)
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

REGISTER_CPU_MATRIX_OP("Svd", Svd);

}  // namespace
}  // namespace graphrun
