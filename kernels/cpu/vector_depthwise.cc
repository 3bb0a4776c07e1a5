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
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

constexpr hn::ScalableTag<float> kTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int64_t kLanes = hn::MaxLanes(kTag);

// For a vector of outputs from `channel` on, each kind of reader gives one input of their groups.

struct OwnChannel {
  static constexpr bool kHasGroups = false;

  HWY_INLINE OwnChannel(int64_t /*group*/, int64_t channel, int64_t /*input*/) : first(channel) {}
  HWY_INLINE Vector Read(const float* pixel) const { return hn::LoadU(kTag, pixel + first); }

  int64_t first;
};

struct WithinVector {
  static constexpr bool kHasGroups = true;
  static constexpr hn::RebindToSigned<decltype(kTag)> kIntegers{};

  HWY_INLINE WithinVector(int64_t group, int64_t channel, int64_t input)
      : first(channel),
        lanes(hn::Add(hn::And(hn::Iota(kIntegers, 0), hn::Set(kIntegers, static_cast<int>(-group))),
                      hn::Set(kIntegers, static_cast<int>(input)))) {}
  HWY_INLINE Vector Read(const float* pixel) const {
    return hn::TableLookupLanes(hn::LoadU(kTag, pixel + first), hn::IndicesFromVec(kTag, lanes));
  }

  int64_t first;
  hn::Vec<decltype(kIntegers)> lanes;
};

struct AcrossVectors {
  static constexpr bool kHasGroups = true;

  HWY_INLINE AcrossVectors(int64_t group, int64_t channel, int64_t input)
      : position(channel / group * group + input) {}
  HWY_INLINE Vector Read(const float* pixel) const { return hn::Set(kTag, pixel[position]); }

  int64_t position;
};

// Each kind of window adds to the sums of consecutive pixels what one row of taps gives.

// Reads each pixel of the source once.
template <int kTaps, int kStride>
struct FixedWindow {
  template <typename Reader, int kPixels>
  static HWY_INLINE void Add(const Row& row, Reader reader, const float* source,
                             const float* filter, Vector (&sums)[kPixels]) {
    Vector taps[kTaps];
    GRAPHRUN_UNROLLED
    for (int t = 0; t < kTaps; ++t) taps[t] = hn::Load(kTag, filter + t * kLanes);
    GRAPHRUN_UNROLLED
    for (int i = 0; i < (kPixels - 1) * kStride + kTaps; ++i, source += row.channels) {
      const Vector value = reader.Read(source);
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p) {
        const int t = i - p * kStride;
        if (t >= 0 && t < kTaps) sums[p] = hn::MulAdd(value, taps[t], sums[p]);
      }
    }
  }
};

struct AnyWindow {
  template <typename Reader, int kPixels>
  static HWY_INLINE void Add(const Row& row, Reader reader, const float* source,
                             const float* filter, Vector (&sums)[kPixels]) {
    const int64_t pixel_step = row.columns.stride * row.channels;
    for (int64_t t = 0; t < row.columns.taps; ++t) {
      const Vector tap = hn::Load(kTag, filter + t * kLanes);
      const float* const first = source + t * row.columns.dilation * row.channels;
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p) {
        sums[p] = hn::MulAdd(reader.Read(first + p * pixel_step), tap, sums[p]);
      }
    }
  }
};

// The row has at least kPixels. Its last block may overlap the one before.
template <typename Reader, typename Window, int kPixels>
HWY_NOINLINE void ConvolveInBlocks(const Row& given) {
  const Row row = given;  // A copy that no store can change.
  const int64_t group = Reader::kHasGroups ? row.group : 1;
  for (int64_t done = 0; done < row.columns.output; done += kPixels) {
    const int64_t pixel = std::min(done, row.columns.output - kPixels);
    const int64_t offset = pixel * row.columns.stride * row.channels;
    for (int64_t c = 0; c < row.channels; c += kLanes) {
      const int64_t lanes = row.channels - c;
      Vector sums[kPixels];
      const Vector bias =
          row.bias != nullptr ? LoadFirst(kTag, row.bias + c, lanes) : hn::Zero(kTag);
      GRAPHRUN_UNROLLED
      for (Vector& sum : sums) sum = bias;
      const float* filter = row.filter + c / kLanes * row.filter_step;
      for (const float* source : row.sources) {
        for (int64_t input = 0; input < group; ++input, filter += row.columns.taps * kLanes) {
          Window::Add(row, Reader(group, c, input), source + offset, filter, sums);
        }
      }
      float* result = row.result + pixel * row.result_step + c;
      GRAPHRUN_UNROLLED
      for (int p = 0; p < kPixels; ++p, result += row.result_step) {
        StoreFirst(kTag, Clamped(kTag, sums[p], row.clamp.low, row.clamp.high), result, lanes);
      }
    }
  }
}

template <typename Reader>
void ConvolveWith(const Row& row) {
  const auto is = [&row](int64_t taps, int64_t stride) {
    return row.columns.taps == taps && row.columns.stride == stride && row.columns.dilation == 1;
  };
  if constexpr (!Reader::kHasGroups) {
    if (row.columns.output < kBlockPixels) return ConvolveInBlocks<Reader, AnyWindow, 1>(row);
    if (is(5, 1)) return ConvolveInBlocks<Reader, FixedWindow<5, 1>, kBlockPixels>(row);
    if (is(5, 2)) return ConvolveInBlocks<Reader, FixedWindow<5, 2>, kBlockPixels>(row);
    if (is(7, 1)) return ConvolveInBlocks<Reader, FixedWindow<7, 1>, kBlockPixels>(row);
  }
  if (is(3, 1)) return ConvolveInBlocks<Reader, FixedWindow<3, 1>, kBlockPixels>(row);
  if (is(3, 2)) return ConvolveInBlocks<Reader, FixedWindow<3, 2>, kBlockPixels>(row);
  return ConvolveInBlocks<Reader, AnyWindow, kBlockPixels>(row);
}

void ConvolveRow(const Row& row) {
  if (row.group == 1) return ConvolveWith<OwnChannel>(row);
  row.group < kLanes ? ConvolveWith<WithinVector>(row) : ConvolveWith<AcrossVectors>(row);
}

}  // namespace
}  // namespace graphrun::depthwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::depthwise {

void Convolve(const Row& row) { GRAPHRUN_DISPATCH(ConvolveRow)(row); }

}  // namespace graphrun::depthwise
#endif  // HWY_ONCE
