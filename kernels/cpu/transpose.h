// Transposition, for kernels that compute in another layout than their operands have.
#ifndef GRAPHRUN_KERNELS_CPU_TRANSPOSE_H_
#define GRAPHRUN_KERNELS_CPU_TRANSPOSE_H_

#include "runtime/core/tensor.h"

namespace graphrun {

// Fills `out`, whose axis i is axis `permutation[i]` of `in`. The caller has allocated it with that
// shape and the dtype of `in`; anything else is an INTERNAL error.
Status TransposeTensor(const Tensor& in, DimsView permutation, Tensor* out);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_TRANSPOSE_H_
