#include "kernels/cpu/gather.h"

#include <algorithm>

#include "kernels/cpu/checked_indices.h"
#include "kernels/cpu/run_copier.h"
#include "kernels/elements.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

void GatherRuns(DataType dtype, int64_t run_length, const void* from, DimsView indices, void* to) {
  const int64_t run_bytes = run_length * DataTypeSize(dtype);
  WithRunCopier(dtype, run_length, [=](auto copy) {
    char* next = static_cast<char*>(to);
    for (const int64_t index : indices) {
      copy(static_cast<const char*>(from) + index * run_bytes, next);
      next += run_bytes;
    }
  });
}

Status GatherSlices(OpKernelContext* context, const Tensor& params, const Tensor& indices, int axis,
                    int batch_dims, Tensor* output) {
  if (output->NumElements() == 0) return OkStatus();
  const int64_t table_size = params.dim_size(axis);
  TF_ASSIGN_OR_RETURN(const Tensor checked, CheckedIndices(context, indices, table_size));

  // `params` is [batches, tables, table_size, run], `indices` is [batches, picks], and the output
  // is [batches, tables, picks, run].
  const int64_t tables = CountElements(params, batch_dims, axis);
  const int64_t picks = CountElements(indices, batch_dims, indices.dims());
  const int64_t run_length = CountElements(params, axis + 1, params.dims());
  const int64_t run_bytes = run_length * DataTypeSize(params.dtype());
  const auto* from = static_cast<const char*>(params.data());
  auto* to = static_cast<char*>(output->data());
  const auto copy_runs = [&](int64_t begin, int64_t end) {
    for (int64_t table = begin / picks, pick = begin % picks; begin < end; ++table, pick = 0) {
      const int64_t count = std::min(picks - pick, end - begin);
      GatherRuns(params.dtype(), run_length, from + table * table_size * run_bytes,
                 checked.values<int64>().subspan(table / tables * picks + pick, count),
                 to + begin * run_bytes);
      begin += count;
    }
  };
  ParallelFor(output->NumElements() / run_length, CyclesPerRun(run_bytes), copy_runs);
  return OkStatus();
}

}  // namespace graphrun
