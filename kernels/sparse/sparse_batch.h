// Cuts a sparse tensor into its rows, and stacks sparse tensors into one.
#ifndef GRAPHRUN_KERNELS_SPARSE_SPARSE_BATCH_H_
#define GRAPHRUN_KERNELS_SPARSE_SPARSE_BATCH_H_

#include <array>
#include <vector>

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The indices, the values and the dense shape.
using SparseTriple = std::array<Tensor, 3>;

// The first three inputs, whose shapes fit together.
StatusOr<SparseTriple> InputTriple(const OpKernelContext& context);

// The rows of the sparse tensor at the first three inputs, whose indices must be in order.
StatusOr<std::vector<SparseTriple>> SparseRows(OpKernelContext* context);

// Makes the first three outputs a sparse tensor whose leading axes have the sizes of `batch`, with
// one of `parts` at each index. Its other sizes are the largest that any has. Checks the parts.
Status SetStackedOutputs(OpKernelContext* context, const std::vector<SparseTriple>& parts,
                         DimsView batch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_SPARSE_SPARSE_BATCH_H_
