// The Cholesky decomposition, by LAPACK where that suits.
#ifndef GRAPHRUN_KERNELS_CPU_CHOLESKY_H_
#define GRAPHRUN_KERNELS_CPU_CHOLESKY_H_

#include "kernels/cpu/lapack.h"

#include <Eigen/Cholesky>

namespace graphrun {

// Replaces the lower triangle, which is all that it reads, with the factor. False unless the matrix
// is positive definite.
template <typename T>
bool FactorCholesky(DenseMatrix<T>* a) {
  if (Lapack<T>::Suits(*a)) return Lapack<T>::FactorCholesky(a);
  const Eigen::LLT<DenseMatrix<T>> llt(*a);
  *a = llt.matrixLLT();
  return llt.info() == Eigen::Success;
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CHOLESKY_H_
