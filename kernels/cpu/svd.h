// The singular value decomposition, for double and complex128.
#ifndef GRAPHRUN_KERNELS_CPU_SVD_H_
#define GRAPHRUN_KERNELS_CPU_SVD_H_

#include "kernels/cpu/singular_values.h"

namespace graphrun {

// `a` is not empty, and all its elements are finite.
SingularValues<double> DecomposeSingular(const DenseMatrix<double>& a, SingularVectors vectors);
SingularValues<complex128> DecomposeSingular(const DenseMatrix<complex128>& a,
                                             SingularVectors vectors);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SVD_H_
