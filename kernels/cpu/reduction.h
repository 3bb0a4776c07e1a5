// The reduction engine. It folds any set of dimensions in passes, each of which sees its input as a
// matrix and folds either the rows or the columns. Long dimensions are folded as a tree of chunks,
// which keeps sums accurate; the chunks, and so the results, do not depend on the thread count.
//
//   TF_RETURN_IF_ERROR(Reduce(context, MakeReducer<formula::Sum, float>(), x, reduced, &sums));
#ifndef GRAPHRUN_KERNELS_CPU_REDUCTION_H_
#define GRAPHRUN_KERNELS_CPU_REDUCTION_H_

#include <algorithm>
#include <optional>

#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/formulas/reduction.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The inner loops for one formula and one dtype. The folds mean what they do in vector_math.h.
struct Reducer {
  void (*fold_rows)(const void* in, int64_t rows, int64_t columns, void* out);
  void (*fold_columns)(const void* in, int64_t rows, int64_t columns, int64_t stride, void* out);
  void (*fill_identity)(void* out, int64_t count);
  double cycles_per_element;
};

// Fills `output`, which has the dtype of `input` and one element for each index of the dimensions
// that are not `reduced`. Scratch space comes from `context`.
Status Reduce(OpKernelContext* context, const Reducer& reducer, const Tensor& input,
              const AxisMask& reduced, Tensor* output);

namespace reduction_internal {

// The function of vector_math.h that stands in for a formula, if there is one.
template <typename Formula, typename T>
inline constexpr std::optional<vector_math::Fold> kVectorFold;
template <>
inline constexpr std::optional kVectorFold<formula::Sum, float> = vector_math::Fold::kSum;
template <>
inline constexpr std::optional kVectorFold<formula::Max, float> = vector_math::Fold::kMax;
template <>
inline constexpr std::optional kVectorFold<formula::Min, float> = vector_math::Fold::kMin;

template <typename Formula, typename T>
void FoldRows(const void* input, int64_t rows, int64_t columns, void* output) {
  const T* in = static_cast<const T*>(input);
  T* const out = static_cast<T*>(output);
  if constexpr (kVectorFold<Formula, T>.has_value()) {
    vector_math::FoldRows(*kVectorFold<Formula, T>, in, rows, columns, out);
  } else {
    for (int64_t row = 0; row < rows; ++row, in += columns) {
      T total = in[0];
      for (int64_t i = 1; i < columns; ++i) total = Formula()(total, in[i]);
      out[row] = total;
    }
  }
}

template <typename Formula, typename T>
void FoldColumns(const void* input, int64_t rows, int64_t columns, int64_t stride, void* output) {
  const T* const in = static_cast<const T*>(input);
  T* const out = static_cast<T*>(output);
  if constexpr (kVectorFold<Formula, T>.has_value()) {
    vector_math::FoldColumns(*kVectorFold<Formula, T>, in, rows, columns, stride, out);
  } else {
    std::copy_n(in, columns, out);
    for (int64_t row = 1; row < rows; ++row) {
      ForEachIndex<kIsCommonType<T>>(
          columns, [=](int64_t i) { out[i] = Formula()(out[i], in[row * stride + i]); });
    }
  }
}

template <typename Formula, typename T>
void FillIdentity(void* out, int64_t count) {
  std::fill_n(static_cast<T*>(out), count, Formula::template Identity<T>());
}

}  // namespace reduction_internal

// `Formula` is one like those of formulas/reduction.h.
template <typename Formula, typename T>
constexpr Reducer MakeReducer() {
  namespace internal = reduction_internal;
  return {internal::FoldRows<Formula, T>, internal::FoldColumns<Formula, T>,
          internal::FillIdentity<Formula, T>, internal::kVectorFold<Formula, T> ? 0.25 : 2};
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_REDUCTION_H_
