#include "kernels/cpu/eigen_pairs.h"

namespace graphrun {

template StatusOr<EigenPairs<complex128>> FindEigenPairs(const DenseMatrix<complex128>&, bool);

}  // namespace graphrun
