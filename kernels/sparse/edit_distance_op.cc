// EditDistance: the Levenshtein distance between the rows of two sparse tensors.
#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/type_dispatch.h"
#include "ops/sparse/count_shapes.h"
#include "runtime/core/cancellation.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// Symbols of any dtype are compared as one of these, which keeps them apart.
using ComparedTypes = TypeList<tstring, int64, complex128>;
using SymbolTypes = JoinTypes<ArithmeticTypes, Float16Types, TypeList<bool, tstring>>;

DataType ComparedAs(DataType dtype) {
  if (dtype == DT_STRING) return dtype;
  return DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype) ? DT_COMPLEX128 : DT_INT64;
}

struct SymbolSequences {
  // Those of the sparse tensor at three inputs, for a result of `sizes`.
  static StatusOr<SymbolSequences> Read(OpKernelContext* context, int first, std::string_view name,
                                        DimsView sizes) {
    const SparseIndices indices = SparseIndices::Of(context->input(first));
    Dims owners(indices.count, 0);
    for (int64_t i = 0; i < indices.count; ++i) {
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        const int64_t index = indices[i][axis];
        if (index < 0 || index >= sizes[axis]) {
          return errors::InvalidArgument(name, "[", i, "] = [", StrJoin(indices[i], ","),
                                         "] is outside the result's shape ", DimsString(sizes));
        }
        owners[i] = owners[i] * sizes[axis] + index;
      }
    }
    if (!std::ranges::is_sorted(owners)) {
      return errors::InvalidArgument(name, " must be in row-major order; use SparseReorder");
    }
    const Tensor& values = context->input(first + 1);
    TF_ASSIGN_OR_RETURN(Tensor symbols, ConvertedTo(context, values, ComparedAs(values.dtype())));
    return SymbolSequences{std::move(symbols), std::move(owners)};
  }

  // The sequence for an element of the result.
  template <typename T>
  absl::Span<const T> At(int64_t position) const {
    const auto [begin, end] = std::equal_range(owners.begin(), owners.end(), position);
    return symbols.values<T>().subspan(begin - owners.begin(), end - begin);
  }

  Tensor symbols;
  Dims owners;  // For each symbol, the position of its sequence.
};

// It takes quadratic time, so it obeys `cancellation`, which may be null.
template <typename T>
StatusOr<int64_t> CountEdits(absl::Span<const T> from, absl::Span<const T> to,
                             const Cancellation* cancellation) {
  constexpr size_t kSymbolsPerCheck = 64;
  // The edits that take the symbols seen so far to each prefix of `to`.
  std::vector<int64_t> edits(to.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (size_t i = 0; i < from.size(); ++i) {
    if (cancellation != nullptr && (i + 1) % kSymbolsPerCheck == 0) {
      TF_RETURN_IF_ERROR(cancellation->Check());
    }
    int64_t diagonal = edits[0]++;
    for (size_t j = 0; j < to.size(); ++j) {
      const int64_t by_replacing = diagonal + (from[i] == to[j] ? 0 : 1);
      diagonal = edits[j + 1];
      edits[j + 1] = std::min({by_replacing, diagonal + 1, edits[j] + 1});
    }
  }
  return edits.back();
}

Status MeasureEditDistances(OpKernelContext* context) {
  const SparseParts truth_parts = {context->input(3).shape(), context->input(4).shape(),
                                   context->input(5)};
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      EditDistanceShape(FirstSparseParts(*context), truth_parts));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  if (output->NumElements() == 0) {
    return errors::InvalidArgument("there must be a sequence, but the result has shape ", shape);
  }
  TF_ASSIGN_OR_RETURN(const SymbolSequences hypotheses,
                      SymbolSequences::Read(context, 0, "hypothesis_indices", shape.sizes()));
  TF_ASSIGN_OR_RETURN(const SymbolSequences truths,
                      SymbolSequences::Read(context, 3, "truth_indices", shape.sizes()));
  const bool normalizes = AttrOf(*context, "normalize").b();
  const Cancellation* const cancellation = StepOf(context).run()->cancellation;
  return DispatchType<ComparedTypes>(truths.symbols.dtype(), [&]<typename T>() -> Status {
    for (int64_t i = 0; i < output->NumElements(); ++i) {
      const absl::Span<const T> truth = truths.At<T>(i);
      TF_ASSIGN_OR_RETURN(const int64_t edits,
                          CountEdits(hypotheses.At<T>(i), truth, cancellation));
      float& distance = output->data<float>()[i];
      distance = static_cast<float>(edits);
      if (normalizes && edits > 0) distance /= static_cast<float>(truth.size());
    }
    return OkStatus();
  });
}

REGISTER_KERNEL_BUILDER(
    Name("EditDistance").Device(DEVICE_CPU).TypeConstraint("T", SymbolTypes::kDataTypes),
    FunctionKernel<MeasureEditDistances>);

}  // namespace
}  // namespace graphrun
