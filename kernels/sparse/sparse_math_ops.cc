// Kernels that compute with sparse tensors. All but the matrix product leave the arithmetic to an
// Updater, so they have no code for each dtype.
#include <cmath>

#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/cpu/updater.h"
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/via_float.h"
#include "kernels/working_memory.h"
#include "ops/array/pad_shapes.h"

namespace graphrun {
namespace {

// Updates element `targets[i]` of `target` with `values[i]`, unless it is negative.
Status UpdateElements(Update update, const Tensor& values, DimsView targets, Tensor* target) {
  TF_ASSIGN_OR_RETURN(const Updater updater, Updater::Make(update, values.dtype()));
  return updater.Scatter(values, targets, 1, target);
}

// Only the dense side is broadcast, and only the entries that the sparse side has are computed.
template <Update kUpdate>
Status CombineWithDense(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor sparse, SparseTensor::Read(*context, 0));
  const Tensor& dense = context->input(3);
  if (sparse.shape.empty()) return errors::InvalidArgument("sp_shape must not be empty");
  TF_RETURN_IF_ERROR(BroadcastToShape(dense.shape(), context->input(2)).status());
  TF_RETURN_IF_ERROR(sparse.CheckBounds());
  TF_ASSIGN_OR_RETURN(
      const Tensor operands,
      PickValues(context, dense, DensePositions(sparse.indices, dense.shape().dim_sizes())));
  TF_ASSIGN_OR_RETURN(const Updater updater, Updater::Make(kUpdate, dense.dtype()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 1));
  return updater.Apply(operands, output);
}

Status SparseTensorDenseAdd(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(
      SparseDenseAddShape(FirstSparseParts(*context), context->input(3).shape()).status());
  TF_ASSIGN_OR_RETURN(const SparseTensor a, SparseTensor::Read(*context, 0));
  TF_RETURN_IF_ERROR(a.CheckBounds());
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 3));
  return UpdateElements(Update::kAdd, a.values, DensePositions(a.indices, a.shape), output);
}

// The union of two lists of indices in row-major order, and where each entry of both goes in it.
struct IndexUnion {
  IndexUnion(const SparseIndices& a, const SparseIndices& b) : indices{.rank = a.rank} {
    for (int64_t i = 0, j = 0; i < a.count || j < b.count;) {
      const int order = i == a.count ? 1 : j == b.count ? -1 : CompareIndices(a[i], b[j]);
      if (order <= 0) places[0].push_back(indices.count);
      if (order >= 0) places[1].push_back(indices.count);
      is_in_both.push_back(order == 0);
      indices.Add(order <= 0 ? a[i] : b[j]);
      i = std::ssize(places[0]);
      j = std::ssize(places[1]);
    }
  }

  SparseIndices indices;
  Dims places[2];
  std::vector<bool> is_in_both;
};

Status CheckSameShape(const SparseTensor& a, const SparseTensor& b) {
  if (!a.shape.empty() && a.shape == b.shape) return OkStatus();
  return errors::InvalidArgument("the operands must have one shape, and be no scalars, found ",
                                 DimsString(a.shape), " and ", DimsString(b.shape));
}

// A vector of `count` zeros, with the values at `places`.
StatusOr<Tensor> SpreadValues(OpKernelContext* context, const Tensor& values, DimsView places,
                              int64_t count) {
  Tensor spread;
  TF_RETURN_IF_ERROR(context->allocate_temp(values.dtype(), {count}, &spread));
  FillView(nullptr, &spread, StridedView(spread.shape()));
  TF_RETURN_IF_ERROR(UpdateElements(Update::kAssign, values, places, &spread));
  return spread;
}

// An entry that only one operand has meets a zero.
template <Update kUpdate>
Status CombineWithSparse(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor a, SparseTensor::ReadAnySize(*context, 0, 1, 2));
  TF_ASSIGN_OR_RETURN(const SparseTensor b, SparseTensor::ReadAnySize(*context, 3, 4, 5));
  TF_RETURN_IF_ERROR(CheckSameShape(a, b));
  TF_RETURN_IF_ERROR(a.CheckBounds());
  TF_RETURN_IF_ERROR(b.CheckBounds());
  const IndexUnion all(a.indices, b.indices);
  TF_ASSIGN_OR_RETURN(Tensor results,
                      SpreadValues(context, a.values, all.places[0], all.indices.count));
  TF_ASSIGN_OR_RETURN(const Tensor others,
                      SpreadValues(context, b.values, all.places[1], all.indices.count));
  TF_ASSIGN_OR_RETURN(const Updater updater, Updater::Make(kUpdate, results.dtype()));
  TF_RETURN_IF_ERROR(updater.Apply(others, &results));
  context->set_output(1, std::move(results));
  return SetIndicesOutput(context, 0, all.indices);
}

// The threshold drops only entries that are sums of two.
Status SparseAdd(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor a, SparseTensor::ReadAnySize(*context, 0, 1, 2));
  TF_ASSIGN_OR_RETURN(const SparseTensor b, SparseTensor::ReadAnySize(*context, 3, 4, 5));
  TF_ASSIGN_OR_RETURN(const double threshold, ScalarInput<double>(context, 6, "thresh"));
  TF_RETURN_IF_ERROR(CheckSameShape(a, b));
  const IndexUnion all(a.indices, b.indices);
  TF_ASSIGN_OR_RETURN(Tensor sums,
                      SpreadValues(context, a.values, all.places[0], all.indices.count));
  TF_RETURN_IF_ERROR(UpdateElements(Update::kAdd, b.values, all.places[1], &sums));

  TF_ASSIGN_OR_RETURN(const Tensor wide, ConvertedTo(context, sums, DT_COMPLEX128));
  Dims kept;
  for (int64_t i = 0; i < all.indices.count; ++i) {
    if (!all.is_in_both[i] || std::abs(wide.data<complex128>()[i]) >= threshold) kept.push_back(i);
  }
  TF_RETURN_IF_ERROR(SetIndicesOutput(context, 0, all.indices, kept));
  TF_RETURN_IF_ERROR(SetValuesOutput(context, 1, sums, kept));
  return SetIndexOutput(context, 2, a.shape);
}

Status SparseAddGrad(OpKernelContext* context) {
  const Tensor& grad = context->input(0);
  SymbolicShapes shapes(2);
  for (const int side : {0, 1}) {
    TF_ASSIGN_OR_RETURN(shapes[side], SparseValuesGradShape(grad.shape(), context->input(3).shape(),
                                                            context->input(1 + side).shape()));
    TF_RETURN_IF_ERROR(CheckWorkingMemory(shapes[side][0], "entries", 2 * sizeof(int64_t)));
  }
  const IndexUnion all(SparseIndices::Of(context->input(1)), SparseIndices::Of(context->input(2)));
  const SparseIndices kept = SparseIndices::Of(context->input(3));
  Dims place_in_sum(all.indices.count, -1);
  for (int64_t i = 0, next = 0; i < all.indices.count && next < kept.count; ++i) {
    if (all.indices[i] == kept[next]) place_in_sum[i] = next++;
  }
  for (const int side : {0, 1}) {
    TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, side, shapes[side]));
    for (int64_t i = 0; i < output->NumElements(); ++i) {
      const int64_t place = place_in_sum[all.places[side][i]];
      if (place >= 0) CopyRun(grad, place, output, i);
    }
  }
  return OkStatus();
}

// Only the entries take part, so a maximum may be below zero.
template <Update kUpdate>
Status ReduceEntries(OpKernelContext* context) {
  const bool keep_dims = AttrOf(*context, "keep_dims").b();
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      SparseReduceShape(FirstSparseParts(*context), context->input(3), keep_dims));
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::Read(*context, 0));
  TF_ASSIGN_OR_RETURN(const AxisMask reduced,
                      SparseReducedAxes(context->input(3), static_cast<int>(input.shape.size())));
  SparseTensor projected = {.indices = {.rank = shape.rank()}, .shape = shape.sizes()};
  for (int64_t i = 0; i < input.indices.count; ++i)
    projected.indices.Add(ReducedDims<Dims>(input.indices[i], reduced, keep_dims, int64_t{0}));

  // The first entry of each group starts its result, and the others are folded into that.
  SparseIndices groups = {.rank = shape.rank()};
  Dims firsts;
  Dims group_of_others(input.indices.count, -1);
  for (const int64_t i : projected.indices.SortedEntries()) {
    if (groups.count > 0 && groups[groups.count - 1] == projected.indices[i]) {
      group_of_others[i] = groups.count - 1;
    } else {
      groups.Add(projected.indices[i]);
      firsts.push_back(i);
    }
  }
  TF_ASSIGN_OR_RETURN(Tensor results, PickValues(context, input.values, firsts));
  TF_RETURN_IF_ERROR(UpdateElements(kUpdate, input.values, group_of_others, &results));

  if (context->num_outputs() > 1) {
    context->set_output(1, std::move(results));
    TF_RETURN_IF_ERROR(SetIndicesOutput(context, 0, groups));
    return SetIndexOutput(context, 2, shape.sizes());
  }
  TF_RETURN_IF_ERROR(projected.CheckBounds());
  TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, 0, shape));
  return UpdateElements(Update::kAssign, results, DensePositions(groups, shape.sizes()), output);
}

// As in TensorFlow, the results are in row-major order even if the entries are not.
Status SparseSoftmax(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::Read(*context, 0));
  TF_RETURN_IF_ERROR(ExpectMinRank("the sparse tensor", input.shape, 2));
  const Dims entries = input.indices.SortedEntries();
  TF_ASSIGN_OR_RETURN(Tensor values, PickValues(context, input.values, entries));
  TF_ASSIGN_OR_RETURN(values, ConvertedTo(context, values, DT_DOUBLE));
  const auto row_of = [&](int64_t i) {
    return input.indices[entries[i]].first(input.indices.rank - 1);
  };
  for (int64_t begin = 0, end = 0; begin < input.indices.count; begin = end) {
    while (end < input.indices.count && row_of(end) == row_of(begin)) ++end;
    const absl::Span<double> row = values.values<double>().subspan(begin, end - begin);
    const double peak = std::ranges::max(row);
    double total = 0;
    for (double& value : row) {
      value = std::exp(value - peak);
      total += value;
    }
    for (double& value : row) value /= total;
  }
  return SetConvertedOutput(context, 0, values);
}

using SparseProductTypes = JoinTypes<InexactTypes, TypeList<int32>>;

template <typename T>
T ConjugateIf(bool condition, T value) {
  if constexpr (formula::kIsComplex<T>) return condition ? std::conj(value) : value;
  return value;
}

// Each entry adds a multiple of one row of `b` to one row of the product.
Status SparseTensorDenseMatMul(OpKernelContext* context) {
  const bool adjoint_a = AttrOf(*context, "adjoint_a").b();
  const bool adjoint_b = AttrOf(*context, "adjoint_b").b();
  Tensor b = context->input(3);
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      SparseDenseMatMulShape(FirstSparseParts(*context), b.shape(), adjoint_a, adjoint_b));
  TF_ASSIGN_OR_RETURN(const SparseTensor a, SparseTensor::Read(*context, 0));
  TF_ASSIGN_OR_RETURN(Tensor * product, NewFilledOutput(context, 0, shape));
  if (product->NumElements() == 0 || b.NumElements() == 0) return OkStatus();
  TF_RETURN_IF_ERROR(a.CheckBounds());
  if (adjoint_b) {
    TF_RETURN_IF_ERROR(context->allocate_temp(b.dtype(), {b.NumElements()}, &b));
    CopyFromView(context->input(3), StridedView(context->input(3).shape()).Permute({1, 0}), &b);
  }
  const int64_t columns = shape[1];
  DispatchType<SparseProductTypes>(b.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < a.indices.count; ++i) {
      const T factor = ConjugateIf(adjoint_a, a.values.data<T>()[i]);
      const T* const from = b.data<T>() + a.indices[i][adjoint_a ? 0 : 1] * columns;
      T* const to = product->data<T>() + a.indices[i][adjoint_a ? 1 : 0] * columns;
      ForEachIndex<kIsCommonType<T>>(columns, [=](int64_t j) {
        to[j] = formula::MultiplyAdd(to[j], factor, ConjugateIf(adjoint_b, from[j]));
      });
    }
  });
  return OkStatus();
}

REGISTER_CPU_FUNCTION(CombineWithDense<Update::kAdd>, "SparseDenseCwiseAdd");
REGISTER_CPU_FUNCTION(CombineWithDense<Update::kMul>, "SparseDenseCwiseMul");
REGISTER_CPU_FUNCTION(CombineWithDense<Update::kDiv>, "SparseDenseCwiseDiv");
REGISTER_CPU_FUNCTION(SparseTensorDenseAdd, "SparseTensorDenseAdd");
REGISTER_CPU_FUNCTION(CombineWithSparse<Update::kMax>, "SparseSparseMaximum");
REGISTER_CPU_FUNCTION(CombineWithSparse<Update::kMin>, "SparseSparseMinimum");
REGISTER_CPU_FUNCTION(SparseAdd, "SparseAdd");
REGISTER_CPU_FUNCTION(SparseAddGrad, "SparseAddGrad");
REGISTER_CPU_FUNCTION(ReduceEntries<Update::kAdd>, "SparseReduceSum", "SparseReduceSumSparse");
REGISTER_CPU_FUNCTION(ReduceEntries<Update::kMax>, "SparseReduceMax", "SparseReduceMaxSparse");
REGISTER_CPU_FUNCTION(SparseSoftmax, "SparseSoftmax");
REGISTER_CPU_KERNEL_WITH_FLOAT16("SparseTensorDenseMatMul", SparseProductTypes,
                                 FunctionKernel<SparseTensorDenseMatMul>);

}  // namespace
}  // namespace graphrun
