// The LU decomposition of a square matrix with partial pivoting, by LAPACK where that suits.
#ifndef GRAPHRUN_KERNELS_CPU_LU_H_
#define GRAPHRUN_KERNELS_CPU_LU_H_

#include "kernels/cpu/lapack.h"

#include <Eigen/LU>
#include <numeric>

namespace graphrun {

template <typename T>
class Lu {
 public:
  explicit Lu(DenseMatrix<T> a) {
    if (Lapack<T>::Suits(a)) {
      factors_ = std::move(a);
      swaps_ = Lapack<T>::FactorLu(&factors_);
    } else {
      eigen_.emplace(std::as_const(a));
    }
  }

  // Both in one matrix, without the ones on the lower's diagonal.
  const DenseMatrix<T>& factors() const { return eigen_ ? eigen_->matrixLU() : factors_; }

  // For each row of the factors' product, the row of the matrix that it is.
  std::vector<int64_t> OriginalRows() const {
    std::vector<int64_t> rows(factors().rows());
    std::iota(rows.begin(), rows.end(), 0);
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      if (eigen_) {
        rows[eigen_->permutationP().indices()[i]] = i;
      } else {
        std::swap(rows[i], rows[swaps_[i] - 1]);
      }
    }
    return rows;
  }

  double SignOfPermutation() const {
    if (eigen_) return static_cast<double>(eigen_->permutationP().determinant());
    double sign = 1;
    for (int i = 0; i < std::ssize(swaps_); ++i) sign *= swaps_[i] == i + 1 ? 1 : -1;
    return sign;
  }

  DenseMatrix<T> Solve(DenseMatrix<T> b) const {
    if (eigen_) return eigen_->solve(b);
    Lapack<T>::SolveLu(factors_, swaps_, &b);
    return b;
  }

 private:
  std::optional<Eigen::PartialPivLU<DenseMatrix<T>>> eigen_;
  DenseMatrix<T> factors_;  // These two are LAPACK's.
  std::vector<int> swaps_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_LU_H_
