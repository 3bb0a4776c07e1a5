// The singular value decomposition, for double and complex128.
#ifndef GRAPHRUN_KERNELS_CPU_SVD_H_
#define GRAPHRUN_KERNELS_CPU_SVD_H_

#include "kernels/cpu/matrix_op.h"

namespace graphrun {

// a = u * diagonal(values) * adjoint(v), with the largest value first.
template <typename T>
struct SingularValues {
  Eigen::VectorXd values;
  DenseMatrix<T> u;
  DenseMatrix<T> v;
};

enum class SingularVectors { kNone, kThin, kFull };

// `a` is not empty, and all its elements are finite.
SingularValues<double> DecomposeSingular(const DenseMatrix<double>& a, SingularVectors vectors);
SingularValues<complex128> DecomposeSingular(const DenseMatrix<complex128>& a,
                                             SingularVectors vectors);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SVD_H_
