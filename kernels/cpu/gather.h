// Copying runs of elements that a list of indices picks, for any dtype.
#ifndef GRAPHRUN_KERNELS_CPU_GATHER_H_
#define GRAPHRUN_KERNELS_CPU_GATHER_H_

#include "runtime/core/tensor.h"

namespace graphrun {

class OpKernelContext;

// Run i of `to` becomes run `indices[i]` of `from`, where a run is `run_length` elements, at least
// one. It trusts the indices, and uses the calling thread only.
void GatherRuns(DataType dtype, int64_t run_length, const void* from, DimsView indices, void* to);

// Fills `output` as GatherV2 does, on all threads. GatherShape has accepted the shapes, and neither
// `axis` nor `batch_dims` is negative. An index out of range fails before anything is written,
// unless the output is empty.
Status GatherSlices(OpKernelContext* context, const Tensor& params, const Tensor& indices, int axis,
                    int batch_dims, Tensor* output);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_GATHER_H_
