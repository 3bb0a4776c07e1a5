// Kernels that count how often each integer occurs in each row of a dense, ragged or sparse tensor.
#include <algorithm>

#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/type_dispatch.h"
#include "ops/sparse/count_shapes.h"

namespace graphrun {
namespace {

using CountTypes = TypeList<int32, int64, float, double>;

// The values to count, and the row that each is in.
struct Occurrences {
  SymbolicShape row_shape;  // A scalar's, if there is just one row and no axis for it.
  Tensor values;
  Dims rows;
};

using ReadOccurrences = StatusOr<Occurrences> (*)(const OpKernelContext&);

StatusOr<Occurrences> DenseOccurrences(const OpKernelContext& context) {
  const Tensor& values = context.input(0);
  TF_ASSIGN_OR_RETURN(SymbolicShape row_shape, DenseCountedRows(values.shape()));
  const int64_t length = values.dim_size(values.dims() - 1);
  Dims rows(values.NumElements());
  for (int64_t i = 0; i < std::ssize(rows); ++i) rows[i] = i / length;
  return Occurrences{std::move(row_shape), values, std::move(rows)};
}

StatusOr<Occurrences> RaggedOccurrences(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(SymbolicShape row_shape, RaggedCountedRows(context.input(0).shape()));
  const Dims splits = IntegerValues(context.input(0));
  const Tensor& values = context.input(1);
  TF_RETURN_IF_ERROR(CheckRowSplits("splits", splits, values.NumElements()));
  Dims rows(values.NumElements());
  for (int64_t row = 0; row < row_shape[0]; ++row) {
    std::fill(rows.begin() + splits[row], rows.begin() + splits[row + 1], row);
  }
  return Occurrences{std::move(row_shape), values, std::move(rows)};
}

StatusOr<Occurrences> SparseOccurrences(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(SymbolicShape row_shape, SparseCountedRows(FirstSparseParts(context)));
  TF_ASSIGN_OR_RETURN(const SparseTensor input, SparseTensor::ReadAnySize(context, 0, 1, 2));
  TF_RETURN_IF_ERROR(input.CheckBounds());
  Dims rows(input.indices.count, 0);
  if (row_shape.rank() > 0) {
    for (int64_t i = 0; i < input.indices.count; ++i) rows[i] = input.indices[i][0];
  }
  return Occurrences{std::move(row_shape), input.values, std::move(rows)};
}

Status CheckCountable(DimsView values) {
  const auto negative = std::ranges::find_if(values, [](int64_t value) { return value < 0; });
  if (negative == values.end()) return OkStatus();
  return errors::InvalidArgument("the values to count must not be negative, found ", *negative);
}

// Counts value i in element `bins[i]` of `counts`, unless that is negative. The kernel's last input
// has the weights, or is empty.
Status Tally(const OpKernelContext& context, const Tensor& values, DimsView bins, Tensor* counts) {
  const Tensor& weights = context.input(context.num_inputs() - 1);
  const bool has_weights = weights.NumElements() > 0;
  if (has_weights) {
    TF_RETURN_IF_ERROR(
        SymbolicShape(weights.shape()).Expect("weights", values.shape().dim_sizes()));
  }
  const bool is_binary = AttrOf(context, "binary_output").b();
  DispatchType<CountTypes>(counts->dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < std::ssize(bins); ++i) {
      if (bins[i] < 0) continue;
      T& count = counts->data<T>()[bins[i]];
      count = is_binary ? T(1) : formula::Add()(count, has_weights ? weights.data<T>()[i] : T(1));
    }
  });
  return OkStatus();
}

// Values beyond the last bin are dropped. TensorFlow drops negative ones too, but only from the
// rows of a sparse tensor.
template <ReadOccurrences kRead, bool kDropsNegativesInRows = false>
Status CountIntoBins(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Occurrences input, kRead(*context));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      BinnedShape(input.row_shape, context->input(context->num_inputs() - 2)));
  Dims bins = IntegerValues(input.values);
  if (!kDropsNegativesInRows || shape.rank() == 1) TF_RETURN_IF_ERROR(CheckCountable(bins));
  TF_ASSIGN_OR_RETURN(Tensor * counts, NewFilledOutput(context, 0, shape));
  const int64_t size = SizeFromEnd(shape, 1);
  for (size_t i = 0; i < bins.size(); ++i) {
    bins[i] = bins[i] >= 0 && bins[i] < size ? input.rows[i] * size + bins[i] : -1;
  }
  return Tally(*context, input.values, bins, counts);
}

// The result has an entry for each value that occurs in a row, and is below `maxlength`.
template <ReadOccurrences kRead>
Status CountIntoEntries(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Occurrences input, kRead(*context));
  const int64_t rank = input.row_shape.rank() + 1;
  if (rank > 1 && input.row_shape[0] == 0) {
    return errors::InvalidArgument("there must be at least one row to count in");
  }
  const Dims values = IntegerValues(input.values);
  TF_RETURN_IF_ERROR(CheckCountable(values));
  SparseIndices places = {.rank = rank};
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t place[] = {input.rows[i], values[i]};
    places.Add(DimsView(place).last(rank));
  }

  int64_t length = AttrOf(*context, "maxlength").i();
  Dims distinct;
  Dims bins(values.size(), -1);
  int64_t largest = 0;
  for (const int64_t i : places.SortedEntries()) {
    if (length >= 0 && values[i] >= length) continue;
    if (distinct.empty() || places[distinct.back()] != places[i]) distinct.push_back(i);
    bins[i] = std::ssize(distinct) - 1;
    largest = std::max(largest, values[i]);
  }
  if (length < 0) {
    TF_ASSIGN_OR_RETURN(length, AddSizes(largest, 1));
    length = std::max(length, AttrOf(*context, "minlength").i());
  }

  TF_RETURN_IF_ERROR(SetIndicesOutput(context, 0, places, distinct));
  TF_RETURN_IF_ERROR(SetIndexOutput(context, 2, JoinShapes(input.row_shape, Dims{length}).sizes()));
  TF_ASSIGN_OR_RETURN(Tensor * counts, NewFilledOutput(context, 1, Dims{std::ssize(distinct)}));
  return Tally(*context, input.values, bins, counts);
}

Status CountSparseIntoBins(OpKernelContext* context) {
  return CountIntoBins<SparseOccurrences, /*kDropsNegativesInRows=*/true>(context);
}

REGISTER_CPU_FUNCTION(CountIntoBins<RaggedOccurrences>, "RaggedBincount");
REGISTER_CPU_FUNCTION(CountSparseIntoBins, "SparseBincount");
REGISTER_CPU_FUNCTION(CountIntoEntries<DenseOccurrences>, "DenseCountSparseOutput");
REGISTER_CPU_FUNCTION(CountIntoEntries<RaggedOccurrences>, "RaggedCountSparseOutput");
REGISTER_CPU_FUNCTION(CountIntoEntries<SparseOccurrences>, "SparseCountSparseOutput");

}  // namespace
}  // namespace graphrun
