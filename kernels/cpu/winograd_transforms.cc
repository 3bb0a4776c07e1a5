#include "kernels/cpu/winograd_transforms.h"

#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_transforms.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphrun::winograd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kChannelMultiple> kTag;
using Vector = hn::Vec<decltype(kTag)>;

struct Four {
  Vector v0, v1, v2, v3;
};

struct Two {
  Vector v0, v1;
};

HWY_INLINE Four WeightsOf(Vector g0, Vector g1, Vector g2) {
  const Vector half = hn::Set(kTag, 0.5F);
  const Vector ends = hn::Add(g0, g2);
  return {g0, hn::Mul(hn::Add(ends, g1), half), hn::Mul(hn::Sub(ends, g1), half), g2};
}

HWY_INLINE Four InputsOf(Vector d0, Vector d1, Vector d2, Vector d3) {
  return {hn::Sub(d0, d2), hn::Add(d1, d2), hn::Sub(d2, d1), hn::Sub(d1, d3)};
}

HWY_INLINE Two OutputsOf(Vector m0, Vector m1, Vector m2, Vector m3) {
  return {hn::Add(hn::Add(m0, m1), m2), hn::Sub(hn::Sub(m1, m2), m3)};
}

HWY_INLINE Vector Load(const float* from) { return hn::LoadU(kTag, from); }

// The planes are numbered row by row.
HWY_INLINE void StoreColumn(const Four& values, int column, float* planes, int64_t plane_stride) {
  hn::StoreU(values.v0, kTag, planes + column * plane_stride);
  hn::StoreU(values.v1, kTag, planes + (column + 4) * plane_stride);
  hn::StoreU(values.v2, kTag, planes + (column + 8) * plane_stride);
  hn::StoreU(values.v3, kTag, planes + (column + 12) * plane_stride);
}

HWY_INLINE Four FilterRow(const float* taps, int64_t count) {
  return WeightsOf(Load(taps), Load(taps + count), Load(taps + 2 * count));
}

HWY_INLINE Four InputRow(const float* const* pixels, int64_t i) {
  return InputsOf(Load(pixels[0] + i), Load(pixels[1] + i), Load(pixels[2] + i),
                  Load(pixels[3] + i));
}

HWY_INLINE Two OutputRow(const float* planes, int64_t stride) {
  return OutputsOf(Load(planes), Load(planes + stride), Load(planes + 2 * stride),
                   Load(planes + 3 * stride));
}

// Returns `poison`, made NaN where `value` is not finite.
HWY_INLINE Vector StorePixel(Vector value, Vector bias, float* pixel, int64_t i, Vector poison) {
  if (pixel != nullptr) hn::StoreU(hn::Add(value, bias), kTag, pixel + i);
  return hn::MulAdd(value, hn::Zero(kTag), poison);
}

void FilterPlanes(const float* filter, int64_t count, float* planes, int64_t stride) {
  for (int64_t i = 0; i < count; i += hn::Lanes(kTag)) {
    const Four a = FilterRow(filter + i, count);
    const Four b = FilterRow(filter + 3 * count + i, count);
    const Four c = FilterRow(filter + 6 * count + i, count);
    StoreColumn(WeightsOf(a.v0, b.v0, c.v0), 0, planes + i, stride);
    StoreColumn(WeightsOf(a.v1, b.v1, c.v1), 1, planes + i, stride);
    StoreColumn(WeightsOf(a.v2, b.v2, c.v2), 2, planes + i, stride);
    StoreColumn(WeightsOf(a.v3, b.v3, c.v3), 3, planes + i, stride);
  }
}

void InputPlanes(const float* const* pixels, int64_t channels, float* planes, int64_t stride) {
  for (int64_t i = 0; i < channels; i += hn::Lanes(kTag)) {
    const Four a = InputRow(pixels, i);
    const Four b = InputRow(pixels + 4, i);
    const Four c = InputRow(pixels + 8, i);
    const Four d = InputRow(pixels + 12, i);
    StoreColumn(InputsOf(a.v0, b.v0, c.v0, d.v0), 0, planes + i, stride);
    StoreColumn(InputsOf(a.v1, b.v1, c.v1, d.v1), 1, planes + i, stride);
    StoreColumn(InputsOf(a.v2, b.v2, c.v2, d.v2), 2, planes + i, stride);
    StoreColumn(InputsOf(a.v3, b.v3, c.v3, d.v3), 3, planes + i, stride);
  }
}

bool OutputPixels(const float* planes, int64_t stride, const float* bias, int64_t channels,
                  float* const* pixels) {
  Vector poison = hn::Zero(kTag);
  for (int64_t i = 0; i < channels; i += hn::Lanes(kTag)) {
    const Two a = OutputRow(planes + i, stride);
    const Two b = OutputRow(planes + 4 * stride + i, stride);
    const Two c = OutputRow(planes + 8 * stride + i, stride);
    const Two d = OutputRow(planes + 12 * stride + i, stride);
    const Two left = OutputsOf(a.v0, b.v0, c.v0, d.v0);
    const Two right = OutputsOf(a.v1, b.v1, c.v1, d.v1);
    const Vector shift = Load(bias + i);
    poison = StorePixel(left.v0, shift, pixels[0], i, poison);
    poison = StorePixel(right.v0, shift, pixels[1], i, poison);
    poison = StorePixel(left.v1, shift, pixels[2], i, poison);
    poison = StorePixel(right.v1, shift, pixels[3], i, poison);
  }
  return hn::AllFalse(kTag, hn::IsNaN(poison));
}

}  // namespace
}  // namespace graphrun::winograd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::winograd {

HWY_EXPORT(FilterPlanes);
void TransformFilter(const float* filter, int64_t count, float* planes, int64_t plane_stride) {
  HWY_DYNAMIC_DISPATCH(FilterPlanes)(filter, count, planes, plane_stride);
}

HWY_EXPORT(InputPlanes);
void TransformInput(const std::array<const float*, kPlanes>& pixels, int64_t channels,
                    float* planes, int64_t plane_stride) {
  HWY_DYNAMIC_DISPATCH(InputPlanes)(pixels.data(), channels, planes, plane_stride);
}

HWY_EXPORT(OutputPixels);
bool TransformOutput(const float* planes, int64_t plane_stride, const float* bias, int64_t channels,
                     const std::array<float*, 4>& pixels) {
  return HWY_DYNAMIC_DISPATCH(OutputPixels)(planes, plane_stride, bias, channels, pixels.data());
}

}  // namespace graphrun::winograd
#endif  // HWY_ONCE
