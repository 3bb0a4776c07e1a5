// The functions of vector_math.h that combine the elements of a row or a column.
#include <algorithm>

#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_folds.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::vector_math::HWY_NAMESPACE {
namespace {

template <typename D, typename V>
HWY_INLINE float FoldLanes(Add /*combine*/, D d, V v) {
  return hn::GetLane(hn::SumOfLanes(d, v));
}

template <typename D, typename V>
HWY_INLINE float FoldLanes(Maximum /*combine*/, D d, V v) {
  return hn::AllFalse(d, hn::IsNaN(v)) ? hn::GetLane(hn::MaxOfLanes(d, v)) : kNan;
}

template <typename D, typename V>
HWY_INLINE float FoldLanes(Minimum /*combine*/, D d, V v) {
  return hn::AllFalse(d, hn::IsNaN(v)) ? hn::GetLane(hn::MinOfLanes(d, v)) : kNan;
}

// Folds four vectors that lie `stride` apart, as a tree: that hides latency and limits rounding.
template <typename Combine, typename D>
HWY_INLINE auto FoldFour(Combine combine, D d, const float* in, int64_t stride) {
  return combine(d, combine(d, hn::LoadU(d, in), hn::LoadU(d, in + stride)),
                 combine(d, hn::LoadU(d, in + 2 * stride), hn::LoadU(d, in + 3 * stride)));
}

template <typename Combine>
HWY_INLINE float FoldRow(Combine combine, const float* in, int64_t n) {
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 1;
  float head = in[0];
  if (n >= lanes) {
    auto total = hn::LoadU(d, in);
    // In blocks, or a sum would be less accurate where vectors are short.
    for (i = lanes; i + 4 * lanes <= n;) {
      const int64_t end = std::min(n, i + 128 * lanes);
      auto block = FoldFour(combine, d, in + i, lanes);
      for (i += 4 * lanes; i + 4 * lanes <= end; i += 4 * lanes)
        block = combine(d, block, FoldFour(combine, d, in + i, lanes));
      total = combine(d, total, block);
    }
    for (; i + lanes <= n; i += lanes) total = combine(d, total, hn::LoadU(d, in + i));
    head = FoldLanes(combine, d, total);
  }
  const hn::CappedTag<float, 1> single;
  auto total = hn::Set(single, head);
  for (; i < n; ++i) total = combine(single, total, hn::LoadU(single, in + i));
  return hn::GetLane(total);
}

template <typename Visitor>
HWY_INLINE void VisitFold(Fold fold, Visitor visitor) {
  switch (fold) {
    case Fold::kSum:
      return visitor(Add());
    case Fold::kMax:
      return visitor(Maximum());
    case Fold::kMin:
      return visitor(Minimum());
  }
}

void FoldRows(Fold fold, const float* in, int64_t rows, int64_t columns, float* out) {
  VisitFold(fold, [=](auto combine) HWY_ATTR {
    for (int64_t row = 0; row < rows; ++row) {
      out[row] = FoldRow(combine, in + row * columns, columns);
    }
  });
}

template <typename Combine>
HWY_INLINE void FoldColumnsWith(Combine combine, const float* in, int64_t rows, int64_t columns,
                                int64_t stride, float* out) {
  ForEachVector(columns,
                [=](auto d, int64_t i) HWY_ATTR { hn::StoreU(hn::LoadU(d, in + i), d, out + i); });
  int64_t row = 1;
  for (; row + 4 <= rows; row += 4) {
    ForEachVector(columns, [=](auto d, int64_t i) HWY_ATTR {
      const auto four = FoldFour(combine, d, in + row * stride + i, stride);
      hn::StoreU(combine(d, hn::LoadU(d, out + i), four), d, out + i);
    });
  }
  for (; row < rows; ++row) {
    ForEachVector(columns, [=](auto d, int64_t i) HWY_ATTR {
      const auto one = hn::LoadU(d, in + row * stride + i);
      hn::StoreU(combine(d, hn::LoadU(d, out + i), one), d, out + i);
    });
  }
}

void FoldColumns(Fold fold, const float* in, int64_t rows, int64_t columns, int64_t stride,
                 float* out) {
  VisitFold(fold, [=](auto combine)
                      HWY_ATTR { FoldColumnsWith(combine, in, rows, columns, stride, out); });
}

// Short enough for a float sum to stay accurate, and for the stack.
constexpr int64_t kExpBlock = 1024;

// The first `count` lanes, which are fewer than all, and minus infinity in the others.
template <typename D>
HWY_INLINE hn::Vec<D> LoadLastLogits(D d, const float* from, int64_t count) {
  return hn::IfThenElse(hn::FirstN(d, count), LoadFirst(d, from, count), hn::Set(d, -kInfinity));
}

// It may pass over NaN, which then shows in the sum of the exponentials.
HWY_INLINE float LargestLogit(const float* in, int64_t n) {
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  auto even = hn::Set(d, -kInfinity);
  auto odd = even;
  int64_t i = 0;
  for (; i + 2 * lanes <= n; i += 2 * lanes) {
    even = hn::Max(even, hn::LoadU(d, in + i));
    odd = hn::Max(odd, hn::LoadU(d, in + i + lanes));
  }
  for (; i < n; i += lanes) {
    odd = hn::Max(odd, i + lanes <= n ? hn::LoadU(d, in + i) : LoadLastLogits(d, in + i, n - i));
  }
  return hn::GetLane(hn::MaxOfLanes(d, hn::Max(even, odd)));
}

// Sets out[i] = exp(in[i] - max), and returns their sum.
HWY_INLINE float ShiftedExp(const float* in, float max, float* out, int64_t n) {
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  auto sum = hn::Zero(d);
  int64_t i = 0;
  for (; i + lanes <= n; i += lanes) {
    const auto power = ExpOfNonPositive(d, hn::Sub(hn::LoadU(d, in + i), hn::Set(d, max)));
    hn::StoreU(power, d, out + i);
    sum = hn::Add(sum, power);
  }
  if (i < n) {
    const auto power =
        ExpOfNonPositive(d, hn::Sub(LoadLastLogits(d, in + i, n - i), hn::Set(d, max)));
    StoreFirst(d, power, out + i, n - i);
    sum = hn::Add(sum, power);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

// Each of the three passes waits for the one before, so short rows go through them in groups.
void Softmax(const float* in, int64_t rows, int64_t columns, float* out) {
  constexpr int64_t kMaxGroup = 16;
  const int64_t group = std::clamp<int64_t>(4 * kExpBlock / columns, 1, kMaxGroup);
  float maxima[kMaxGroup];
  float scales[kMaxGroup];
  for (int64_t first = 0; first < rows; first += group) {
    const int64_t count = std::min(group, rows - first);
    for (int64_t r = 0; r < count; ++r) {
      maxima[r] = LargestLogit(in + (first + r) * columns, columns);
    }
    for (int64_t r = 0; r < count; ++r) {
      double sum = 0;
      const int64_t end = (first + r + 1) * columns;
      for (int64_t i = end - columns; i < end; i += kExpBlock) {
        sum += ShiftedExp(in + i, maxima[r], out + i, std::min(kExpBlock, end - i));
      }
      scales[r] = 1 / static_cast<float>(sum);
    }
    for (int64_t r = 0; r < count; ++r) {
      float* const row = out + (first + r) * columns;
      ForEachPiece(columns, [row, scale = scales[r]](auto d, int64_t i, int64_t lanes) HWY_ATTR {
        StoreFirst(d, hn::Mul(LoadFirst(d, row + i, lanes), hn::Set(d, scale)), row + i, lanes);
      });
    }
  }
}

void LogSoftmax(const float* in, int64_t rows, int64_t columns, float* out) {
  HWY_ALIGN float unused[kExpBlock];
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    const float max = LargestLogit(in, columns);
    double sum = 0;
    for (int64_t i = 0; i < columns; i += kExpBlock) {
      sum += ShiftedExp(in + i, max, unused, HWY_MIN(kExpBlock, columns - i));
    }
    const float log_sum = std::log(static_cast<float>(sum));
    ForEachVector(columns, [=](auto d, int64_t i) HWY_ATTR {
      const auto shifted = hn::Sub(hn::LoadU(d, in + i), hn::Set(d, max));
      hn::StoreU(hn::Sub(shifted, hn::Set(d, log_sum)), d, out + i);
    });
  }
}

}  // namespace
}  // namespace graphrun::vector_math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::vector_math {

void FoldRows(Fold fold, const float* in, int64_t rows, int64_t columns, float* out) {
  GRAPHRUN_DISPATCH(FoldRows)(fold, in, rows, columns, out);
}

void FoldColumns(Fold fold, const float* in, int64_t rows, int64_t columns, int64_t stride,
                 float* out) {
  GRAPHRUN_DISPATCH(FoldColumns)(fold, in, rows, columns, stride, out);
}

void Softmax(const float* in, int64_t rows, int64_t columns, float* out) {
  GRAPHRUN_DISPATCH(Softmax)(in, rows, columns, out);
}

void LogSoftmax(const float* in, int64_t rows, int64_t columns, float* out) {
  GRAPHRUN_DISPATCH(LogSoftmax)(in, rows, columns, out);
}

}  // namespace graphrun::vector_math
#endif  // HWY_ONCE
