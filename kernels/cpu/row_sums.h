// Sums along the last axis, for kernels that first arrange their input as a strided view.
#ifndef GRAPHRUN_KERNELS_CPU_ROW_SUMS_H_
#define GRAPHRUN_KERNELS_CPU_ROW_SUMS_H_

#include "kernels/strided_view.h"
#include "kernels/type_dispatch.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

using RowSumTypes = JoinTypes<InexactTypes, TypeList<int16, int32, int64>>;

// The elements of `input` that `view` visits, in order, each row of `row_length` summed to one. The
// result has `shape`, and may share the elements of `input`.
StatusOr<Tensor> SumRowsOfView(OpKernelContext* context, const Tensor& input,
                               const StridedView& view, int64_t row_length,
                               const TensorShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_ROW_SUMS_H_
