#include "kernels/sparse/sparse_tensor.h"

#include <algorithm>
#include <numeric>

#include "kernels/cpu/gather.h"
#include "kernels/outputs.h"

namespace graphrun {

absl::Span<int64_t> SparseIndices::Add(DimsView index) {
  coordinates.insert(coordinates.end(), index.begin(), index.end());
  ++count;
  return absl::MakeSpan(coordinates).last(rank);
}

Dims SparseIndices::SortedEntries() const {
  Dims entries(count);
  std::iota(entries.begin(), entries.end(), 0);
  const auto precedes = [this](int64_t a, int64_t b) {
    const int order = CompareIndices((*this)[a], (*this)[b]);
    return order != 0 ? order < 0 : a < b;
  };
  if (!std::ranges::is_sorted(entries, precedes)) std::ranges::sort(entries, precedes);
  return entries;
}

int CompareIndices(DimsView a, DimsView b) {
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != b[axis]) return a[axis] < b[axis] ? -1 : 1;
  }
  return 0;
}

StatusOr<SparseTensor> SparseTensor::Read(const OpKernelContext& context, int indices, int values,
                                          int dense_shape) {
  TF_ASSIGN_OR_RETURN(SparseTensor sparse, ReadAnySize(context, indices, values, dense_shape));
  TF_RETURN_IF_ERROR(TensorShape(sparse.shape).Validate());
  return sparse;
}

StatusOr<SparseTensor> SparseTensor::ReadAnySize(const OpKernelContext& context, int indices,
                                                 int values, int dense_shape) {
  const SparseParts parts = {context.input(indices).shape(), context.input(values).shape(),
                             context.input(dense_shape)};
  TF_RETURN_IF_ERROR(parts.Check().status());
  return SparseTensor{SparseIndices::Of(context.input(indices)), context.input(values),
                      IntegerValues(context.input(dense_shape))};
}

Status SparseTensor::CheckBounds() const {
  const auto is_within = [](int64_t index, int64_t size) { return index >= 0 && index < size; };
  for (int64_t i = 0; i < indices.count; ++i) {
    if (std::ranges::equal(indices[i], shape, is_within)) continue;
    return errors::InvalidArgument("indices[", i, "] = [", StrJoin(indices[i], ","),
                                   "] is out of bounds for shape ", DimsString(shape));
  }
  return OkStatus();
}

Status SparseTensor::CheckOrder() const {
  for (int64_t i = 1; i < indices.count; ++i) {
    const int order = CompareIndices(indices[i - 1], indices[i]);
    if (order < 0) continue;
    return errors::InvalidArgument("indices[", i, "] = [", StrJoin(indices[i], ","), "] is ",
                                   order == 0 ? "repeated" : "out of order; use SparseReorder");
  }
  return OkStatus();
}

Dims DensePositions(const SparseIndices& indices, DimsView sizes) {
  Dims positions(indices.count, 0);
  for (int64_t i = 0; i < indices.count; ++i) {
    const DimsView index = indices[i].last(sizes.size());
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] != 1) positions[i] = positions[i] * sizes[axis] + index[axis];
    }
  }
  return positions;
}

void UnravelPosition(int64_t position, DimsView sizes, absl::Span<int64_t> index) {
  for (int64_t axis = std::ssize(sizes) - 1; axis >= 0; --axis) {
    index[axis] = position % sizes[axis];
    position /= sizes[axis];
  }
}

StatusOr<Tensor> PickValues(OpKernelContext* context, const Tensor& values, DimsView entries) {
  Tensor picked;
  TF_RETURN_IF_ERROR(context->allocate_temp(values.dtype(), {std::ssize(entries)}, &picked));
  if (!entries.empty()) GatherRuns(values.dtype(), 1, values.data(), entries, picked.data());
  return picked;
}

Status SetIndicesOutput(OpKernelContext* context, int output, const SparseIndices& indices) {
  return SetIndexOutput(context, output, Dims{indices.count, indices.rank}, indices.coordinates);
}

Status SetIndicesOutput(OpKernelContext* context, int output, const SparseIndices& indices,
                        DimsView entries) {
  TF_ASSIGN_OR_RETURN(Tensor * matrix,
                      NewOutput(context, output, Dims{std::ssize(entries), indices.rank}));
  int64* next = matrix->data<int64>();
  for (const int64_t entry : entries) next = std::ranges::copy(indices[entry], next).out;
  return OkStatus();
}

Status SetValuesOutput(OpKernelContext* context, int output, const Tensor& values,
                       DimsView entries) {
  TF_ASSIGN_OR_RETURN(Tensor picked, PickValues(context, values, entries));
  context->set_output(output, std::move(picked));
  return OkStatus();
}

}  // namespace graphrun
