// Kernels that sort, cut and join sparse tensors.
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "kernels/sparse/sparse_tensor.h"
#include "ops/axis.h"

namespace graphrun {
namespace {

Status SetSortedOutputs(OpKernelContext* context, const SparseTensor& sparse) {
  const Dims entries = sparse.indices.SortedEntries();
  TF_RETURN_IF_ERROR(SetIndicesOutput(context, 0, sparse.indices, entries));
  return SetValuesOutput(context, 1, sparse.values, entries);
}

Status SparseReorder(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::ReadAnySize(*context, 0, 1, 2));
  return SetSortedOutputs(context, input);
}

// Some entries of a sparse tensor, with their indices in a part of it.
struct SparsePiece {
  // The three parts go to outputs `first`, `first + step` and `first + 2 * step`.
  Status SetOutputs(OpKernelContext* context, const Tensor& values, int first, int step) const {
    TF_RETURN_IF_ERROR(SetIndicesOutput(context, first, indices));
    TF_RETURN_IF_ERROR(SetValuesOutput(context, first + step, values, entries));
    return SetIndexOutput(context, first + 2 * step, shape);
  }

  Dims shape;
  SparseIndices indices;
  Dims entries;
};

// The slice may reach beyond the tensor, which cuts it short.
Status SparseSlice(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::Read(*context, 0));
  const int64_t rank = input.indices.rank;
  const IndexOperand start = context->input(3);
  const IndexOperand size = context->input(4);
  TF_RETURN_IF_ERROR(start.ExpectVector("start", rank));
  TF_RETURN_IF_ERROR(size.ExpectVector("size", rank));

  SparsePiece slice = {.indices = {.rank = rank}};
  for (int axis = 0; axis < rank; ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t wanted, size.SizeAt("size", axis));
    const int64_t whole = input.shape[axis];
    slice.shape.push_back(whole - std::clamp(start[axis], whole - wanted, whole));
  }
  Dims moved(rank);
  for (int64_t i = 0; i < input.indices.count; ++i) {
    bool is_inside = true;
    for (int axis = 0; is_inside && axis < rank; ++axis) {
      is_inside = !__builtin_sub_overflow(input.indices[i][axis], start[axis], &moved[axis]) &&
                  moved[axis] >= 0 && moved[axis] < size[axis];
    }
    if (!is_inside) continue;
    slice.indices.Add(moved);
    slice.entries.push_back(i);
  }
  return slice.SetOutputs(context, input.values, 0, 1);
}

// The slice's entries are in the order that they had in the input.
Status SparseSliceGrad(OpKernelContext* context) {
  const Tensor& grad = context->input(0);
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      SparseValuesGradShape(grad.shape(), context->input(3).shape(), context->input(1).shape()));
  const SparseIndices whole = SparseIndices::Of(context->input(1));
  SparseIndices slice = SparseIndices::Of(context->input(3));
  const IndexOperand start = context->input(2);
  TF_RETURN_IF_ERROR(start.ExpectVector("input_start", whole.rank));
  for (int64_t i = 0; i < std::ssize(slice.coordinates); ++i)
    slice.coordinates[i] = formula::Add()(slice.coordinates[i], start[i % slice.rank]);

  TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, 0, shape));
  int64_t next = 0;
  for (int64_t i = 0; i < whole.count && next < slice.count; ++i) {
    if (whole[i] == slice[next]) CopyRun(grad, next++, output, i);
  }
  if (next == slice.count) return OkStatus();
  return errors::InvalidArgument("output_indices[", next, "] is no entry of the input");
}

// Where the size does not divide evenly, the first pieces are longer by one.
Status SparseSplit(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const int64 given_axis, ScalarInput<int64>(context, 0, "split_dim"));
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::Read(*context, 1));
  TF_ASSIGN_OR_RETURN(const int axis,
                      CanonicalAxis(given_axis, static_cast<int>(input.shape.size())));
  const int count = context->num_outputs() / 3;
  const int64_t size = input.shape[axis];
  if (count > size)
    return errors::InvalidArgument("num_split must be at most ", size, ", found ", count);
  TF_RETURN_IF_ERROR(input.CheckBounds());

  std::vector<SparsePiece> pieces(count, {input.shape, {.rank = input.indices.rank}});
  Dims starts = {0};
  for (int i = 0; i < count; ++i) {
    pieces[i].shape[axis] = size / count + (i < size % count ? 1 : 0);
    starts.push_back(starts.back() + pieces[i].shape[axis]);
  }
  for (int64_t i = 0; i < input.indices.count; ++i) {
    const auto start = std::ranges::upper_bound(starts, input.indices[i][axis]) - 1;
    SparsePiece& piece = pieces[start - starts.begin()];
    piece.indices.Add(input.indices[i])[axis] -= *start;
    piece.entries.push_back(i);
  }
  for (int i = 0; i < count; ++i)
    TF_RETURN_IF_ERROR(pieces[i].SetOutputs(context, input.values, i, count));
  return OkStatus();
}

Status SparseConcat(OpKernelContext* context) {
  const int n = context->num_inputs() / 3;
  int64_t count = 0;
  for (int i = 0; i < n; ++i) count += context->input(n + i).NumElements();
  SparseTensor joined;
  TF_RETURN_IF_ERROR(context->allocate_temp(context->input_dtype(n), {count}, &joined.values));

  for (int i = 0; i < n; ++i) {
    TF_ASSIGN_OR_RETURN(const SparseTensor input,
                        SparseTensor::Read(*context, i, n + i, 2 * n + i));
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(AttrOf(*context, "concat_dim").i(),
                                                      static_cast<int>(input.shape.size())));
    Dims expected = input.shape;
    expected[axis] = 0;
    if (i == 0) {
      joined.shape = expected;
      joined.indices.rank = input.indices.rank;
    }
    if (expected.size() == joined.shape.size()) expected[axis] = joined.shape[axis];
    if (expected != joined.shape) {
      return errors::InvalidArgument("input ", i, " of shape ", DimsString(input.shape),
                                     " does not fit ", DimsString(joined.shape), " along axis ",
                                     axis);
    }
    CopyRun(input.values, 0, &joined.values, joined.indices.count, input.indices.count);
    for (int64_t j = 0; j < input.indices.count; ++j) {
      int64_t& coordinate = joined.indices.Add(input.indices[j])[axis];
      coordinate = formula::Add()(coordinate, joined.shape[axis]);
    }
    TF_ASSIGN_OR_RETURN(joined.shape[axis], AddSizes(joined.shape[axis], input.shape[axis]));
  }
  TF_RETURN_IF_ERROR(SetSortedOutputs(context, joined));
  return SetIndexOutput(context, 2, joined.shape);
}

REGISTER_CPU_FUNCTION(SparseReorder, "SparseReorder");
REGISTER_CPU_FUNCTION(SparseSlice, "SparseSlice");
REGISTER_CPU_FUNCTION(SparseSliceGrad, "SparseSliceGrad");
REGISTER_CPU_FUNCTION(SparseSplit, "SparseSplit");
REGISTER_CPU_FUNCTION(SparseConcat, "SparseConcat");

}  // namespace
}  // namespace graphrun
