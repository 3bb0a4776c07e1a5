// LAPACK's decompositions of Eigen matrices of double or complex128. They follow Eigen's
// conventions, but for the signs of singular vectors and eigenvectors.
#ifndef GRAPHRUN_KERNELS_CPU_LAPACK_H_
#define GRAPHRUN_KERNELS_CPU_LAPACK_H_

#include <optional>
#include <vector>

#include "kernels/cpu/matrix_op.h"
#include "kernels/cpu/singular_values.h"

namespace graphrun {

template <typename T>
struct Lapack {
  // Eigen is about as fast on smaller matrices, and needs no library to be opened.
  static constexpr int64_t kSmallestSide = std::is_same_v<T, double> ? 48 : 24;

  // Whether the functions here may be called on `a`, and are worth it.
  static bool Suits(const DenseMatrix<T>& a, int64_t smallest_side = kSmallestSide);

  // Leaves both factors in `a`. Returns the row that each row was swapped with in turn, from 1.
  static std::vector<int> FactorLu(DenseMatrix<T>* a);
  static void SolveLu(const DenseMatrix<T>& factors, const std::vector<int>& swaps,
                      DenseMatrix<T>* b);

  // Reads and writes the lower triangle. False unless the matrix is positive definite.
  static bool FactorCholesky(DenseMatrix<T>* a);

  // The lower triangle of adjoint(a) * a or, `of_rows`, of a * adjoint(a). The rest is zero.
  static DenseMatrix<T> Gram(const DenseMatrix<T>& a, bool of_rows);

  // Leaves r in the upper triangle of `a`, and returns the first `columns` of q.
  static DenseMatrix<T> FactorQr(DenseMatrix<T>* a, int64_t columns);

  // These two give nothing if they do not converge.

  // Reads the lower triangle, and leaves any eigenvectors in `a`. The values increase.
  static std::optional<Eigen::VectorXd> FindEigenvalues(DenseMatrix<T>* a, bool with_vectors);
  static std::optional<SingularValues<T>> DecomposeSingular(DenseMatrix<T> a,
                                                            SingularVectors vectors);
};

// Leaves in `a`, which Lapack::Suits, the triangle t for which a = u * t * adjoint(u). Returns u,
// or nothing if it does not converge.
std::optional<DenseMatrix<complex128>> FactorSchurInLapack(DenseMatrix<complex128>* a);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_LAPACK_H_
