// What a singular value decomposition gives, whichever library computes it.
#ifndef GRAPHRUN_KERNELS_CPU_SINGULAR_VALUES_H_
#define GRAPHRUN_KERNELS_CPU_SINGULAR_VALUES_H_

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

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SINGULAR_VALUES_H_
