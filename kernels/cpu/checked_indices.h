// Turns indices that come from data into positions that can be trusted.
//
// The results are int64 scratch tensors. Being copies, they stay valid even if something writes to
// the variable that the indices came from.
#ifndef GRAPHRUN_KERNELS_CPU_CHECKED_INDICES_H_
#define GRAPHRUN_KERNELS_CPU_CHECKED_INDICES_H_

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// `indices`, if all are in [0, limit).
StatusOr<Tensor> CheckedIndices(OpKernelContext* context, const Tensor& indices, int64_t limit);

enum class BadIndices { kFail, kSkip };

// `indices` holds `count` tuples of coordinates in an array of `sizes`. The result has the
// row-major position of each, or -1 for one that is skipped.
StatusOr<Tensor> CheckedPositions(OpKernelContext* context, const Tensor& indices, int64_t count,
                                  DimsView sizes, BadIndices policy);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CHECKED_INDICES_H_
