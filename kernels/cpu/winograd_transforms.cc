#include "kernels/cpu/winograd_transforms.h"

#include <array>
#include <cmath>
#include <iterator>

#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_transforms.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::winograd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vector_math::HWY_NAMESPACE::Clamped;
using vector_math::HWY_NAMESPACE::WithDividingVectors;

// The most that a tile's products may be larger than one of its pixels. The error is then about
// 1e-5 of the pixel. In ResNet-50 and Inception-v3 the ratio stays below 32.
constexpr float kMaxRatioOfSizes = 128;

// The points are 0, then each of these and its negative, and infinity. They were chosen by a search
// for the least rounding, which is several times less than with small integers.
template <size_t kPoints>
constexpr auto PositivePoints() {
  if constexpr (kPoints == 4) return std::array{1.F};
  if constexpr (kPoints == 6) return std::array{0.625F, 1.5F};
  if constexpr (kPoints == 8) return std::array{0.5F, 1.F, 2.F};
  if constexpr (kPoints == 10) return std::array{0.375F, 0.875F, 1.25F, 2.125F};
}

// The transforms along one axis. On Arm, an array of vectors needs its braces: without them, their
// constructors would be called from outside the code that Highway compiles for NEON.
template <typename D, size_t kTile, size_t kTaps>
struct Axis {
  static constexpr size_t kPoints = kTile + kTaps - 1;
  static constexpr auto kPositive = PositivePoints<kPoints>();
  static constexpr size_t kPairs = kPositive.size();

  using Vector = hn::Vec<D>;
  template <size_t kCount>
  using Line = std::array<Vector, kCount>;

  // Entry j is the product of x^2 - point^2 over all pairs but j, and the last entry over all: its
  // coefficients of 1, x^2, x^4 and so on.
  static constexpr auto kVanishing = [] {
    std::array<std::array<float, kPairs + 1>, kPairs + 1> products{};
    for (size_t j = 0; j <= kPairs; ++j) {
      products[j][0] = 1;
      for (size_t k = 0; k < kPairs; ++k) {
        for (size_t i = kPairs + 1; k != j && i-- > 0;) {
          products[j][i] =
              (i > 0 ? products[j][i - 1] : 0) - kPositive[k] * kPositive[k] * products[j][i];
        }
      }
    }
    return products;
  }();

  static HWY_INLINE Vector Times(float factor, Vector x) {
    return hn::Mul(hn::Set(D(), factor), x);
  }

  // sum + factor * x
  static HWY_INLINE Vector Plus(Vector sum, float factor, Vector x) {
    return hn::MulAdd(hn::Set(D(), factor), x, sum);
  }

  // For each point, the inputs times the coefficients of the polynomial that is zero at the others.
  static HWY_INLINE Line<kPoints> Inputs(const Line<kPoints>& x) {
    const auto weighted = [&x](size_t j, size_t first) HWY_ATTR {
      const size_t degree = j == kPairs ? kPairs : kPairs - 1;
      Vector sum = x[first + 2 * degree];
      GRAPHRUN_UNROLLED
      for (size_t i = 0; i < degree; ++i) sum = Plus(sum, kVanishing[j][i], x[first + 2 * i]);
      return sum;
    };
    Line<kPoints> values{};
    values.front() = weighted(kPairs, 0);
    values.back() = weighted(kPairs, 1);
    GRAPHRUN_UNROLLED
    for (size_t j = 0; j < kPairs; ++j) {
      const Vector even = weighted(j, 2);
      const Vector odd = weighted(j, 1);
      values[2 * j + 1] = Plus(even, kPositive[j], odd);
      values[2 * j + 2] = Plus(even, -kPositive[j], odd);
    }
    return values;
  }

  // For each point, the taps' polynomial there, divided by the one that Inputs used.
  static HWY_INLINE Line<kPoints> Weights(const Line<kTaps>& taps) {
    Line<kPoints> values{};
    values.front() = Times(1 / kVanishing[kPairs][0], taps.front());
    values.back() = taps.back();
    GRAPHRUN_UNROLLED
    for (size_t i = 0; i < 2 * kPairs; ++i) {
      const float point = i % 2 == 0 ? kPositive[i / 2] : -kPositive[i / 2];
      float divisor = 2 * point * point;
      GRAPHRUN_UNROLLED
      for (size_t k = 0; k < kPairs; ++k) {
        if (k != i / 2) divisor *= point * point - kPositive[k] * kPositive[k];
      }
      Vector sum = taps.back();
      GRAPHRUN_UNROLLED
      for (size_t k = 2; k <= kTaps; ++k) sum = Plus(taps[kTaps - k], point, sum);
      values[i + 1] = Times(1 / divisor, sum);
    }
    return values;
  }

  // Output i is the sum of each product times its point to the power i.
  static HWY_INLINE Line<kTile> Outputs(const Line<kPoints>& products) {
    Line<kTile> outputs{};
    GRAPHRUN_UNROLLED
    for (Vector& output : outputs) output = hn::Zero(D());
    outputs.front() = products.front();
    outputs.back() = products.back();
    GRAPHRUN_UNROLLED
    for (size_t j = 0; j < kPairs; ++j) {
      const Vector even = hn::Add(products[2 * j + 1], products[2 * j + 2]);
      const Vector odd = hn::Sub(products[2 * j + 1], products[2 * j + 2]);
      float power = 1;
      GRAPHRUN_UNROLLED
      for (size_t i = 0; i < kTile; ++i, power *= kPositive[j]) {
        outputs[i] = Plus(outputs[i], power, i % 2 == 0 ? even : odd);
      }
    }
    return outputs;
  }
};

// Applies `transform` along each axis. `load` and `store` take positions counted row by row.
template <int kAxes, typename Vector, size_t kFrom, size_t kTo, typename Load, typename Store>
HWY_INLINE void Transform(std::array<Vector, kTo> (&transform)(const std::array<Vector, kFrom>&),
                          Load load, Store store) {
  std::array<std::array<Vector, kTo>, kAxes == 1 ? 1 : kFrom> rows{};
  GRAPHRUN_UNROLLED
  for (size_t i = 0; i < rows.size(); ++i) {
    std::array<Vector, kFrom> row{};
    GRAPHRUN_UNROLLED
    for (size_t j = 0; j < kFrom; ++j) row[j] = load(i * kFrom + j);
    rows[i] = transform(row);
  }
  GRAPHRUN_UNROLLED
  for (size_t j = 0; j < kTo; ++j) {
    if constexpr (kAxes == 1) {
      store(j, rows[0][j]);
    } else {
      std::array<Vector, kFrom> column{};
      GRAPHRUN_UNROLLED
      for (size_t i = 0; i < kFrom; ++i) column[i] = rows[i][j];
      const std::array<Vector, kTo> done = transform(column);
      GRAPHRUN_UNROLLED
      for (size_t i = 0; i < kTo; ++i) store(i * kTo + j, done[i]);
    }
  }
}

template <typename D, Form kForm>
struct Transforms {
  using Along = Axis<D, kForm.tile, kForm.taps>;
  using Vector = hn::Vec<D>;
  static constexpr D kTag{};

  static HWY_FLATTEN HWY_NOINLINE void Filter(const float* filter, int64_t count, float* planes,
                                              int64_t stride) {
    for (int64_t c = 0; c < count; c += hn::Lanes(kTag)) {
      Transform<kForm.axes>(
          Along::Weights,
          [=](int64_t tap) HWY_ATTR { return hn::LoadU(kTag, filter + tap * count + c); },
          [=](int64_t plane, Vector x)
              HWY_ATTR { hn::StoreU(x, kTag, planes + plane * stride + c); });
    }
  }

  static HWY_FLATTEN HWY_NOINLINE void Input(const float* const* pixels, int64_t channels,
                                             float* planes, int64_t stride) {
    for (int64_t c = 0; c < channels; c += hn::Lanes(kTag)) {
      Transform<kForm.axes>(
          Along::Inputs, [=](int64_t pixel) HWY_ATTR { return hn::LoadU(kTag, pixels[pixel] + c); },
          [=](int64_t plane, Vector x)
              HWY_ATTR { hn::StoreU(x, kTag, planes + plane * stride + c); });
    }
  }

  // Sizes are measured by sums of squares over the channels, of which one may be small by chance.
  static HWY_FLATTEN HWY_NOINLINE bool Output(const float* planes, int64_t stride,
                                              const float* bias, Clamp clamp, int64_t channels,
                                              float* const* pixels, const float* discarded) {
    constexpr size_t kPixels = kForm.axes == 1 ? kForm.tile : kForm.tile * kForm.tile;
    std::array<Vector, 2> of_products{};  // Two, so that a sum does not wait for the one before.
    std::array<Vector, kPixels> of_pixels{};
    for (Vector& squares : of_products) squares = hn::Zero(kTag);
    for (Vector& squares : of_pixels) squares = hn::Zero(kTag);
    for (int64_t c = 0; c < channels; c += hn::Lanes(kTag)) {
      const Vector shift = bias != nullptr ? hn::LoadU(kTag, bias + c) : hn::Zero(kTag);
      Transform<kForm.axes>(
          Along::Outputs,
          [=, &of_products](int64_t plane) HWY_ATTR {
            const Vector x = hn::LoadU(kTag, planes + plane * stride + c);
            of_products[plane % 2] = hn::MulAdd(x, x, of_products[plane % 2]);
            return x;
          },
          [=, &of_pixels](int64_t pixel, Vector x) HWY_ATTR {
            of_pixels[pixel] = hn::MulAdd(x, x, of_pixels[pixel]);
            hn::StoreU(Clamped(kTag, hn::Add(x, shift), clamp.low, clamp.high), kTag,
                       pixels[pixel] + c);
          });
    }
    const float total = hn::GetLane(hn::SumOfLanes(kTag, hn::Add(of_products[0], of_products[1])));
    if (!std::isfinite(total)) return false;
    const float least = total / (kMaxRatioOfSizes * kMaxRatioOfSizes);
    for (size_t pixel = 0; pixel < kPixels; ++pixel) {
      // Nearly always one lane is enough by itself.
      if (!hn::AllTrue(kTag, hn::Lt(of_pixels[pixel], hn::Set(kTag, least)))) continue;
      if (pixels[pixel] == discarded) continue;
      if (hn::GetLane(hn::SumOfLanes(kTag, of_pixels[pixel])) < least) return false;
    }
    return true;
  }
};

// Calls `body` with the Transforms for this form and number of channels.
template <size_t kIndex = 0, typename Body>
HWY_INLINE auto WithTransforms(Form form, int64_t channels, Body body) {
  if constexpr (kIndex + 1 < std::size(kForms)) {
    if (form != kForms[kIndex]) return WithTransforms<kIndex + 1>(form, channels, body);
  }
  return WithDividingVectors<kChannelMultiple>(channels, [body](auto d) HWY_ATTR {
    return body(Transforms<decltype(d), kForms[kIndex]>());
  });
}

void FilterPlanes(Form form, const float* filter, int64_t count, float* planes, int64_t stride) {
  WithTransforms(form, count,
                 [=](auto chosen) HWY_ATTR { chosen.Filter(filter, count, planes, stride); });
}

void InputPlanes(Form form, const float* const* pixels, int64_t channels, float* planes,
                 int64_t stride) {
  WithTransforms(form, channels,
                 [=](auto chosen) HWY_ATTR { chosen.Input(pixels, channels, planes, stride); });
}

bool OutputPixels(Form form, const float* planes, int64_t stride, const float* bias, Clamp clamp,
                  int64_t channels, float* const* pixels, const float* discarded) {
  return WithTransforms(form, channels, [=](auto chosen) HWY_ATTR {
    return chosen.Output(planes, stride, bias, clamp, channels, pixels, discarded);
  });
}

}  // namespace
}  // namespace graphrun::winograd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::winograd {

void TransformFilter(Form form, const float* filter, int64_t count, float* planes,
                     int64_t plane_stride) {
  GRAPHRUN_DISPATCH(FilterPlanes)(form, filter, count, planes, plane_stride);
}

void TransformInput(Form form, const float* const* pixels, int64_t channels, float* planes,
                    int64_t plane_stride) {
  GRAPHRUN_DISPATCH(InputPlanes)(form, pixels, channels, planes, plane_stride);
}

bool TransformOutput(Form form, const float* planes, int64_t plane_stride, const float* bias,
                     Clamp clamp, int64_t channels, float* const* pixels, const float* discarded) {
  return GRAPHRUN_DISPATCH(OutputPixels)(form, planes, plane_stride, bias, clamp, channels, pixels,
                                         discarded);
}

// A tap is the first output of a patch that is 1 under it and 0 elsewhere. That output is the sum
// of the products at all points but infinity, which is the last along each axis.
void SharesOfTap(Form form, int tap, float* shares) {
  const std::array<float, kChannelMultiple> zeros{};
  const std::array<float, kChannelMultiple> one = {1};
  std::array<const float*, kMaxPlanes> patch{};
  patch.fill(zeros.data());
  patch[tap / form.taps * form.points() + tap % form.taps] = one.data();
  float planes[kMaxPlanes][kChannelMultiple];
  TransformInput(form, patch.data(), kChannelMultiple, planes[0], kChannelMultiple);
  const int last = form.points() - 1;
  for (int plane = 0; plane < form.planes(); ++plane) {
    const bool is_at_infinity = plane % form.points() == last || plane / form.points() == last;
    shares[plane] = is_at_infinity ? 0 : planes[plane][0];
  }
}

}  // namespace graphrun::winograd
#endif  // HWY_ONCE
