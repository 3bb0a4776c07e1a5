// The function of depthwise_row.h.
#include <algorithm>

#include "kernels/cpu/depthwise_row.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_depthwise.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::depthwise::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vector_math::HWY_NAMESPACE::Clamped;
using vector_math::HWY_NAMESPACE::WithDividingVectors;

// With seven taps beside them, these sums nearly fill sixteen registers.
constexpr int kBlockPixels = 7;

// Each kind adds to the sums of consecutive pixels what one row of taps gives.

// Loads each pixel of the source once.
template <int kTaps, int kStride>
struct FixedWindow {
  template <typename D, typename Vector, int kPixels>
  static HWY_INLINE void Add(D d, const Row& row, const float* source, const float* filter,
                             Vector (&sums)[kPixels]) {
    Vector taps[kTaps];
    GRAPHRUN_UNROLLED
    for (int t = 0; t < kTaps; ++t) taps[t] = hn::LoadU(d, filter + t * row.all_channels);
    GRAPHRUN_UNROLLED
    for (int i = 0; i < (kPixels - 1) * kStride + kTaps; ++i, source += row.channels) {
      const Vector value = hn::LoadU(d, source);
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p) {
        const int t = i - p * kStride;
        if (t >= 0 && t < kTaps) sums[p] = hn::MulAdd(value, taps[t], sums[p]);
      }
    }
  }
};

struct AnyWindow {
  template <typename D, typename Vector, int kPixels>
  static HWY_INLINE void Add(D d, const Row& row, const float* source, const float* filter,
                             Vector (&sums)[kPixels]) {
    const int64_t pixel_step = row.columns.stride * row.channels;
    for (int64_t t = 0; t < row.columns.taps; ++t) {
      const Vector tap = hn::LoadU(d, filter + t * row.all_channels);
      const float* const first = source + t * row.columns.dilation * row.channels;
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p) {
        sums[p] = hn::MulAdd(hn::LoadU(d, first + p * pixel_step), tap, sums[p]);
      }
    }
  }
};

// The row has at least kPixels. Its last block may overlap the one before.
template <typename D, typename Window, int kPixels>
HWY_NOINLINE void ConvolveInBlocks(const Row& given) {
  using Vector = hn::Vec<D>;
  const D d;
  const Row row = given;  // A copy that no store can change.
  const int64_t filter_row = row.columns.taps * row.all_channels;
  for (int64_t done = 0; done < row.columns.output; done += kPixels) {
    const int64_t pixel = std::min(done, row.columns.output - kPixels);
    const int64_t offset = pixel * row.columns.stride * row.channels;
    for (int64_t c = 0; c < row.channels; c += hn::Lanes(d)) {
      Vector sums[kPixels];
      const Vector bias = row.bias != nullptr ? hn::LoadU(d, row.bias + c) : hn::Zero(d);
      GRAPHRUN_UNROLLED
      for (Vector& sum : sums) sum = bias;
      const float* filter = row.filter + c;
      for (const float* source : row.sources) {
        Window::Add(d, row, source + offset + c, filter, sums);
        filter += filter_row;
      }
      float* result = row.result + pixel * row.result_step + c;
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p, result += row.result_step) {
        hn::StoreU(Clamped(d, sums[p], row.clamp.low, row.clamp.high), d, result);
      }
    }
  }
}

template <typename D>
void ConvolveWith(D /*d*/, const Row& row) {
  const auto is = [&row](int64_t taps, int64_t stride) {
    return row.columns.taps == taps && row.columns.stride == stride && row.columns.dilation == 1;
  };
  if (row.columns.output < kBlockPixels) return ConvolveInBlocks<D, AnyWindow, 1>(row);
  if (is(3, 1)) return ConvolveInBlocks<D, FixedWindow<3, 1>, kBlockPixels>(row);
  if (is(3, 2)) return ConvolveInBlocks<D, FixedWindow<3, 2>, kBlockPixels>(row);
  if (is(5, 1)) return ConvolveInBlocks<D, FixedWindow<5, 1>, kBlockPixels>(row);
  if (is(5, 2)) return ConvolveInBlocks<D, FixedWindow<5, 2>, kBlockPixels>(row);
  if (is(7, 1)) return ConvolveInBlocks<D, FixedWindow<7, 1>, kBlockPixels>(row);
  return ConvolveInBlocks<D, AnyWindow, kBlockPixels>(row);
}

void ConvolveRow(const Row& row) {
  WithDividingVectors<kChannelMultiple>(row.channels,
                                        [&row](auto d) HWY_ATTR { ConvolveWith(d, row); });
}

}  // namespace
}  // namespace graphrun::depthwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::depthwise {

void Convolve(const Row& row) { GRAPHRUN_DISPATCH(ConvolveRow)(row); }

}  // namespace graphrun::depthwise
#endif  // HWY_ONCE
