#include "kernels/cpu/svd.h"

#include <Eigen/SVD>

namespace graphrun {

namespace {

// Divide and conquer is faster from 16 columns on, but takes three times as long to compile.
template <typename T>
SingularValues<T> Jacobi(const DenseMatrix<T>& a, SingularVectors vectors) {
  using Solver = Eigen::JacobiSVD<DenseMatrix<T>>;
  if (vectors == SingularVectors::kNone) return {Solver(a).singularValues()};
  const Solver svd(a, vectors == SingularVectors::kFull
                          ? Eigen::ComputeFullU | Eigen::ComputeFullV
                          : Eigen::ComputeThinU | Eigen::ComputeThinV);
  return {svd.singularValues(), svd.matrixU(), svd.matrixV()};
}

}  // namespace

SingularValues<double> DecomposeSingular(const DenseMatrix<double>& a, SingularVectors vectors) {
  return Jacobi(a, vectors);
}

SingularValues<complex128> DecomposeSingular(const DenseMatrix<complex128>& a,
                                             SingularVectors vectors) {
  return Jacobi(a, vectors);
}

}  // namespace graphrun
