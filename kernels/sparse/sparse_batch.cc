#include "kernels/sparse/sparse_batch.h"

#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/working_memory.h"

namespace graphrun {
namespace {

Status CheckTriple(const SparseTriple& triple, DataType dtype) {
  const auto& [indices, values, shape] = triple;
  if (indices.dtype() != DT_INT64 || values.dtype() != dtype || shape.dtype() != DT_INT64) {
    return errors::InvalidArgument("expected int64 indices, ", dtype,
                                   " values and an int64 shape, found ", indices, ", ", values,
                                   " and ", shape);
  }
  return SparseParts{indices.shape(), values.shape(), shape}.Check().status();
}

}  // namespace

StatusOr<SparseTriple> InputTriple(const OpKernelContext& context) {
  TF_RETURN_IF_ERROR(FirstSparseParts(context).Check().status());
  return SparseTriple{context.input(0), context.input(1), context.input(2)};
}

StatusOr<std::vector<SparseTriple>> SparseRows(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const int64_t count, SparseRowCount(FirstSparseParts(*context)));
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::ReadAnySize(*context, 0, 1, 2));
  TF_RETURN_IF_ERROR(input.CheckBounds());
  TF_RETURN_IF_ERROR(input.CheckOrder());
  TF_RETURN_IF_ERROR(CheckWorkingMemory(count, "sparse tensors", sizeof(SparseTriple)));

  const int64_t rank = input.indices.rank;
  Tensor indices;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, {input.indices.count, rank - 1}, &indices));
  int64* next = indices.data<int64>();
  for (int64_t i = 0; i < input.indices.count; ++i)
    next = std::ranges::copy(input.indices[i].subspan(1), next).out;

  const Tensor shape = context->input(2).Slice(1, rank);
  std::vector<SparseTriple> rows;
  rows.reserve(count);
  for (int64_t row = 0, end = 0; row < count; ++row) {
    const int64_t begin = end;
    while (end < input.indices.count && input.indices[end][0] == row) ++end;
    rows.push_back({indices.Slice(begin, end), input.values.Slice(begin, end), shape});
  }
  return rows;
}

Status SetStackedOutputs(OpKernelContext* context, const std::vector<SparseTriple>& parts,
                         DimsView batch) {
  if (parts.empty()) return errors::InvalidArgument("there must be at least one sparse tensor");
  int64_t count = 0;
  Dims largest;
  for (size_t i = 0; i < parts.size(); ++i) {
    TF_RETURN_IF_ERROR(errors::WithContext(CheckTriple(parts[i], context->expected_output_dtype(1)),
                                           "sparse tensor ", i));
    const DimsView sizes = parts[i][2].values<int64>();
    if (i == 0) largest.resize(sizes.size());
    if (sizes.size() != largest.size()) {
      return errors::InvalidArgument("sparse tensor ", i, " has rank ", sizes.size(),
                                     ", but the first has rank ", largest.size());
    }
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      largest[axis] = std::max(largest[axis], sizes[axis]);
    TF_ASSIGN_OR_RETURN(count, AddSizes(count, parts[i][1].NumElements()));
  }
  Dims shape(batch.begin(), batch.end());
  shape.insert(shape.end(), largest.begin(), largest.end());
  TF_ASSIGN_OR_RETURN(Tensor * all_indices, NewOutput(context, 0, Dims{count, std::ssize(shape)}));
  TF_ASSIGN_OR_RETURN(Tensor * all_values, NewOutput(context, 1, Dims{count}));

  const int64_t rank = std::ssize(largest);
  int64* next = all_indices->data<int64>();
  int64_t position = 0;
  Dims place(batch.size());
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    const auto& [indices, values, unused_shape] = parts[i];
    UnravelPosition(i, batch, absl::MakeSpan(place));
    for (int64_t entry = 0; entry < values.NumElements(); ++entry) {
      next = std::ranges::copy(place, next).out;
      next = std::copy_n(indices.data<int64>() + entry * rank, rank, next);
    }
    CopyRun(values, 0, all_values, position, values.NumElements());
    position += values.NumElements();
  }
  return SetIndexOutput(context, 2, shape);
}

}  // namespace graphrun
