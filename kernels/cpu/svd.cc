#include "kernels/cpu/svd.h"

#include <Eigen/SVD>

#include "kernels/cpu/lapack.h"

namespace graphrun {

namespace {

// TensorFlow too has Jacobi's method below 16 columns, so the vectors have the same signs there.
template <typename T>
SingularValues<T> Decompose(const DenseMatrix<T>& a, SingularVectors vectors) {
  if (Lapack<T>::Suits(a, /*smallest_side=*/16)) {
    if (auto svd = Lapack<T>::DecomposeSingular(a, vectors)) return *std::move(svd);
  }
  using Solver = Eigen::JacobiSVD<DenseMatrix<T>>;
  if (vectors == SingularVectors::kNone) return {Solver(a).singularValues()};
  const Solver svd(a, vectors == SingularVectors::kFull
                          ? Eigen::ComputeFullU | Eigen::ComputeFullV
                          : Eigen::ComputeThinU | Eigen::ComputeThinV);
  return {svd.singularValues(), svd.matrixU(), svd.matrixV()};
}

}  // namespace

SingularValues<double> DecomposeSingular(const DenseMatrix<double>& a, SingularVectors vectors) {
  return Decompose(a, vectors);
}

SingularValues<complex128> DecomposeSingular(const DenseMatrix<complex128>& a,
                                             SingularVectors vectors) {
  return Decompose(a, vectors);
}

}  // namespace graphrun
