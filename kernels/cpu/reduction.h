// The reduction engine. It folds any set of dimensions in passes, each of which sees its input as a
// matrix and folds either the rows or the columns. Long dimensions are folded as a tree of chunks,
// which keeps sums accurate; the chunks, and so the results, do not depend on the thread count.
//
//   TF_RETURN_IF_ERROR(Reduce(context, MakeReducer<formula::Sum, float>(), x, reduced, &sums));
#ifndef GRAPHRUN_KERNELS_CPU_REDUCTION_H_
#define GRAPHRUN_KERNELS_CPU_REDUCTION_H_

#include <algorithm>
#include <optional>

#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/formulas/reduction.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/core/float16.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The inner loops for one formula and one dtype. The folds mean what they do in vector_math.h.
struct Reducer {
  void (*fold_rows)(const void* in, int64_t rows, int64_t columns, void* out);
  void (*fold_columns)(const void* in, int64_t rows, int64_t columns, int64_t stride, void* out);
  void (*fill_identity)(void* out, int64_t count);
  double cycles_per_element;
};

// Turns elements of the input into those to fold, which have the dtype of the output.
using ElementMap = void (*)(const void* in, void* out, int64_t count);

// Fills `output`, which has one element for each index of the dimensions that are not `reduced`.
// Half and bfloat16 are first widened, and their output may be float or have their own dtype.
// Without a `map`, any other output has the dtype of `input`. Scratch space comes from `context`.
Status Reduce(OpKernelContext* context, const Reducer& reducer, const Tensor& input,
              const AxisMask& reduced, Tensor* output, ElementMap map = nullptr);

// The dtype that a Reducer for tensors of `dtype` must have.
inline DataType FoldedType(DataType dtype) { return IsFloat16Type(dtype) ? DT_FLOAT : dtype; }

// An ElementMap to the squares of the magnitudes.
template <typename T>
void SquareMagnitudes(const void* in, void* out, int64_t count) {
  MapWide(
      count, [](T x) { return std::norm(x); }, static_cast<decltype(std::norm(T()))*>(out),
      Operand<T>{static_cast<const T*>(in)});
}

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

// As many running results as hide the latency of the formula.
template <typename T>
inline constexpr int64_t kFoldLanes = 256 / sizeof(T);

template <typename Formula, typename T, int64_t kCount>
void FoldInto(LoadedAs<T>* lanes, const LoadedAs<T>* from) {
  GRAPHRUN_INDEPENDENT
  for (int64_t i = 0; i < kCount; ++i) lanes[i] = Formula()(T(lanes[i]), T(from[i]));
}

template <typename Formula, typename T, int64_t kCount>
T FoldHalves(LoadedAs<T>* lanes) {
  if constexpr (kCount == 1) {
    return lanes[0];
  } else {
    FoldInto<Formula, T, kCount / 2>(lanes, lanes + kCount / 2);
    return FoldHalves<Formula, T, kCount / 2>(lanes);
  }
}

// `count` is a multiple of the lanes, and at least twice as many.
template <typename Formula, typename T>
GRAPHRUN_WIDE T FoldInLanes(const LoadedAs<T>* in, int64_t count) {
  constexpr int64_t kLanes = kFoldLanes<T>;
  alignas(32) LoadedAs<T> lanes[kLanes];
  for (int64_t i = 0; i < kLanes; ++i) lanes[i] = Formula()(T(in[i]), T(in[kLanes + i]));
  for (int64_t start = 2 * kLanes; start < count; start += kLanes) {
    FoldInto<Formula, T, kLanes>(lanes, in + start);
  }
  return FoldHalves<Formula, T, kLanes>(lanes);
}

template <typename Formula, typename T>
void FoldRows(const void* input, int64_t rows, int64_t columns, void* output) {
  const T* in = static_cast<const T*>(input);
  T* const out = static_cast<T*>(output);
  if constexpr (kVectorFold<Formula, T>.has_value()) {
    vector_math::FoldRows(*kVectorFold<Formula, T>, in, rows, columns, out);
  } else {
    const int64_t wide =
        columns >= 2 * kFoldLanes<T> && HasWideLoops() ? columns - columns % kFoldLanes<T> : 0;
    for (int64_t row = 0; row < rows; ++row, in += columns) {
      T total = wide > 0 ? FoldInLanes<Formula, T>(reinterpret_cast<const LoadedAs<T>*>(in), wide)
                         : in[0];
      for (int64_t i = std::max<int64_t>(wide, 1); i < columns; ++i)
        total = Formula()(total, in[i]);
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
  } else if (columns < kWideChunk) {
    // A few results at a time stay in registers. The last may be had several times.
    constexpr int kAtOnce = 4;
    for (int64_t first = 0; first < columns; first += kAtOnce) {
      const auto column = [=](int i) { return std::min(first + i, columns - 1); };
      T totals[kAtOnce] = {in[column(0)], in[column(1)], in[column(2)], in[column(3)]};
      for (int64_t row = 1; row < rows; ++row) {
#pragma GCC unroll 4
        for (int i = 0; i < kAtOnce; ++i)
          totals[i] = Formula()(totals[i], in[row * stride + column(i)]);
      }
#pragma GCC unroll 4
      for (int i = 0; i < kAtOnce; ++i) out[column(i)] = totals[i];
    }
  } else {
    std::copy_n(in, columns, out);
    for (int64_t row = 1; row < rows; ++row) {
      MapWide(columns, Formula(), out, Operand<T>{out}, Operand<T>{in + row * stride});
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
          internal::FillIdentity<Formula, T>, internal::kVectorFold<Formula, T> ? 0.25 : 0.5};
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_REDUCTION_H_
