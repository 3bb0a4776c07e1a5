// Eigenvalues and eigenvectors of a self-adjoint matrix, of which only the lower triangle is read.
#ifndef GRAPHRUN_KERNELS_CPU_EIGEN_PAIRS_H_
#define GRAPHRUN_KERNELS_CPU_EIGEN_PAIRS_H_

#include "kernels/cpu/lapack.h"

#include <Eigen/Eigenvalues>

namespace graphrun {

template <typename T>
struct EigenPairs {
  DenseMatrix<T> values;   // A column, in increasing order.
  DenseMatrix<T> vectors;  // A column for each, if they were asked for.
};

// `a` is not empty.
template <typename T>
StatusOr<EigenPairs<T>> FindEigenPairs(const DenseMatrix<T>& a, bool with_vectors) {
  if (Lapack<T>::Suits(a, /*smallest_side=*/48)) {
    DenseMatrix<T> vectors = a;
    if (const auto values = Lapack<T>::FindEigenvalues(&vectors, with_vectors)) {
      return EigenPairs<T>{values->template cast<T>(), std::move(vectors)};
    }
  }
  const Eigen::SelfAdjointEigenSolver<DenseMatrix<T>> solver(
      a, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success)
    return errors::InvalidArgument("the decomposition did not converge; is every element finite?");
  EigenPairs<T> pairs = {solver.eigenvalues().template cast<T>()};
  if (with_vectors) pairs.vectors = solver.eigenvectors();
  return pairs;
}

// It has a source of its own, so that the two dtypes compile in parallel.
extern template StatusOr<EigenPairs<complex128>> FindEigenPairs(const DenseMatrix<complex128>&,
                                                                bool);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_EIGEN_PAIRS_H_
