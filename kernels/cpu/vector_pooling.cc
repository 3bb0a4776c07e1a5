// The functions of float_pooling.h.
#include "kernels/cpu/float_pooling.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/vector_targets.h"
#include "runtime/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_pooling.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::pooling::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vector_math::HWY_NAMESPACE::ForEachPiece;
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

// kVectors vectors of channels at once, which hides the latency of each fold. Each has `lanes`.
template <PoolKind kKind, int kVectors, typename D>
HWY_INLINE void PoolChannels(D d, const float* input, DimsView taps, int64_t lanes, float* output) {
  constexpr float kStart = kKind == PoolKind::kMax         ? std::numeric_limits<float>::lowest()
                           : kKind == PoolKind::kStrictMax ? -std::numeric_limits<float>::infinity()
                                                           : 0;
  hn::Vec<D> folded[kVectors];
  GRAPHRUN_UNROLLED
  for (int v = 0; v < kVectors; ++v) folded[v] = hn::Set(d, kStart);
  for (const int64_t tap : taps) {
    GRAPHRUN_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      const auto value = LoadFirst(d, input + tap + v * lanes, lanes);
      auto wins = hn::Gt(value, folded[v]);
      if (kKind == PoolKind::kStrictMax) wins = hn::Or(wins, hn::IsNaN(value));
      folded[v] = kKind == PoolKind::kAverage ? hn::Add(folded[v], value)
                                              : hn::IfThenElse(wins, value, folded[v]);
    }
  }
  GRAPHRUN_UNROLLED
  for (int v = 0; v < kVectors; ++v) {
    if (kKind == PoolKind::kAverage) {
      folded[v] = hn::Div(folded[v], hn::Set(d, static_cast<float>(taps.size())));
    }
    StoreFirst(d, folded[v], output + v * lanes, lanes);
  }
}

template <PoolKind kKind>
HWY_INLINE void PoolPixel(const float* input, DimsView taps, int64_t channels, float* output) {
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t c = 0;
  for (; c + 4 * lanes <= channels; c += 4 * lanes) {
    PoolChannels<kKind, 4>(d, input + c, taps, lanes, output + c);
  }
  ForEachPiece(channels - c, [=](auto piece, int64_t i, int64_t count) HWY_ATTR {
    PoolChannels<kKind, 1>(piece, input + c + i, taps, count, output + c + i);
  });
}

// Calls `visit(pixel, offset, taps)` for the output pixels [begin, end). Their windows are at
// `offset` plus each of `taps` in the input.
template <typename Visit>
HWY_INLINE void ForEachWindow(const WindowShape& shape, int64_t begin, int64_t end, Visit visit) {
  const WindowAxis& columns = shape.axes[1];
  const int64_t channels = shape.in_channels;
  const int64_t reach = (columns.taps - 1) * columns.dilation;
  absl::InlinedVector<int64_t, 32> taps;
  while (begin < end) {
    taps.clear();
    Window(shape, begin).ForEachTap([&taps, channels](int64_t pixel, int64_t /*tap*/) {
      taps.push_back(pixel * channels);
    });
    // Until it reaches the padding, a whole window moves along its row unchanged.
    const int64_t column = begin % columns.output;
    const int64_t left = column * columns.stride - columns.pad_before;
    const int64_t room = columns.input - 1 - (left + reach);
    const int64_t count =
        left < 0 || room < 0
            ? 1
            : std::min({room / columns.stride + 1, columns.output - column, end - begin});
    for (int64_t i = 0; i < count; ++i, ++begin) visit(begin, i * columns.stride * channels, taps);
  }
}

void PoolPixels(PoolKind kind, const WindowShape& shape, const float* input, float* output,
                int64_t begin, int64_t end) {
  const int64_t channels = shape.in_channels;
  ForEachWindow(shape, begin, end, [=](int64_t pixel, int64_t offset, DimsView taps) HWY_ATTR {
    if (kind == PoolKind::kMax) {
      PoolPixel<PoolKind::kMax>(input + offset, taps, channels, output + pixel * channels);
    } else if (kind == PoolKind::kStrictMax) {
      PoolPixel<PoolKind::kStrictMax>(input + offset, taps, channels, output + pixel * channels);
    } else {
      PoolPixel<PoolKind::kAverage>(input + offset, taps, channels, output + pixel * channels);
    }
  });
}

template <typename D>
HWY_INLINE void RouteChannels(D d, const float* input, DimsView taps, const float* gradient,
                              float* result) {
  const hn::RebindToSigned<D> integers;
  auto best = hn::LoadU(d, input + taps[0]);
  auto winner = hn::Zero(integers);
  for (int32_t t = 1; t < std::ssize(taps); ++t) {
    const auto value = hn::LoadU(d, input + taps[t]);
    const auto wins = hn::Lt(best, value);
    best = hn::IfThenElse(wins, value, best);
    winner = hn::IfThenElse(hn::RebindMask(integers, wins), hn::Set(integers, t), winner);
  }
  const auto slope = hn::LoadU(d, gradient);
  for (int32_t t = 0; t < std::ssize(taps); ++t) {
    const auto won = hn::RebindMask(d, hn::Eq(winner, hn::Set(integers, t)));
    float* const sums = result + taps[t];
    hn::StoreU(hn::Add(hn::LoadU(d, sums), hn::IfThenElseZero(won, slope)), d, sums);
  }
}

void RoutePixels(const WindowShape& shape, const float* input, const float* gradient, float* result,
                 int64_t begin, int64_t end) {
  const int64_t channels = shape.in_channels;
  ForEachWindow(shape, begin, end, [=](int64_t pixel, int64_t offset, DimsView taps) HWY_ATTR {
    vector_math::HWY_NAMESPACE::ForEachVector(channels, [=](auto d, int64_t c) HWY_ATTR {
      RouteChannels(d, input + offset + c, taps, gradient + pixel * channels + c,
                    result + offset + c);
    });
  });
}

}  // namespace
}  // namespace graphrun::pooling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun {
namespace pooling {

auto ChosenPoolPixels() { return GRAPHRUN_DISPATCH(PoolPixels); }

auto ChosenRoutePixels() { return GRAPHRUN_DISPATCH(RoutePixels); }

}  // namespace pooling

void PoolFloats(PoolKind kind, const WindowShape& shape, const float* input, float* output) {
  ParallelFor(OutputPixels(shape), WorkPerPixel(shape) / 4, [&](int64_t begin, int64_t end) {
    pooling::ChosenPoolPixels()(kind, shape, input, output, begin, end);
  });
}

void AddToFloatMaxima(const WindowShape& shape, const float* input, const float* gradient,
                      float* result, int64_t begin, int64_t end) {
  pooling::ChosenRoutePixels()(shape, input, gradient, result, begin, end);
}

}  // namespace graphrun
#endif  // HWY_ONCE
