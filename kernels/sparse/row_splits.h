// Rows of different lengths, which row splits describe: row i is [splits[i], splits[i + 1]).
#ifndef GRAPHRUN_KERNELS_SPARSE_ROW_SPLITS_H_
#define GRAPHRUN_KERNELS_SPARSE_ROW_SPLITS_H_

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Fails unless `splits` starts at 0, never decreases, and ends at `count` if that is known.
Status CheckRowSplits(std::string_view name, DimsView splits, int64_t count);

int64_t LongestRow(DimsView splits);

// Sets the indices and the dense shape of the sparse tensor that has these rows along its last
// axis. There is a row for each index of `outer`.
Status SetSparseOutputs(OpKernelContext* context, int indices_output, int shape_output,
                        DimsView outer, DimsView splits);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_SPARSE_ROW_SPLITS_H_
