#include "kernels/cpu/resample.h"

#include <array>
#include <cmath>

#include "kernels/cpu/for_each_index.h"
#include "kernels/elements.h"
#include "kernels/image/axis_sampler.h"
#include "kernels/type_dispatch.h"
#include "kernels/working_memory.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Keys' cubic convolution kernel, with the slope `a` at distance 1.
float CubicWeight(double a, double distance) {
  const double x = std::abs(distance);
  return static_cast<float>(x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1
                                   : a * (((x - 5) * x + 8) * x - 4));
}

template <typename T>
void AddTaps(absl::Span<const ResampleTap> taps, const T* from, int64_t length, T* to) {
  constexpr int64_t kRgb = 3;  // Common, and so short that a loop of unknown length would dominate.
  for (const ResampleTap& tap : taps) {
    const T* const in = from + tap.original * length;
    T* const out = to + tap.resized * length;
    const auto weight = static_cast<T>(tap.weight);
    if (length == kRgb) {
#pragma GCC unroll 3
      for (int64_t i = 0; i < kRgb; ++i) out[i] += weight * in[i];
    } else {
      ForEachIndex<true>(length, [=](int64_t i) { out[i] += weight * in[i]; });
    }
  }
}

StatusOr<Tensor> ResampleAxis(OpKernelContext* context, AxisFilter filter, bool is_adjoint,
                              const Tensor& images, int axis, int64_t size) {
  TensorShape shape = images.shape();
  shape.set_dim(axis, size);
  Tensor result;
  TF_RETURN_IF_ERROR(context->allocate_temp(images.dtype(), shape, &result));
  std::fill_n(static_cast<char*>(result.data()), result.TotalBytes(), 0);
  if (images.NumElements() == 0 || result.NumElements() == 0) return result;

  std::vector<ResampleTap> taps;
  if (is_adjoint) {
    TF_ASSIGN_OR_RETURN(taps, filter(axis, size, images.dim_size(axis)));
    for (ResampleTap& tap : taps) std::swap(tap.original, tap.resized);
  } else {
    TF_ASSIGN_OR_RETURN(taps, filter(axis, images.dim_size(axis), size));
  }
  const int64_t length = StrideOf(images, axis);
  const auto resample = [&](int64_t begin, int64_t end) {
    DispatchType<FloatTypes>(images.dtype(), [&]<typename T>() {
      for (int64_t i = begin; i < end; ++i) {
        AddTaps(taps, images.data<T>() + i * images.dim_size(axis) * length, length,
                result.data<T>() + i * size * length);
      }
    });
  };
  ParallelFor(CountElements(images, 0, axis),
              static_cast<double>(taps.size()) * static_cast<double>(length + 4), resample);
  return result;
}

}  // namespace

std::vector<ResampleTap> LinearTaps(int64_t original_size, int64_t resized_size,
                                    ResizeAlignment alignment) {
  const AxisSampler sampler(original_size, resized_size, alignment);
  std::vector<ResampleTap> taps;
  for (int64_t pixel = 0; pixel < resized_size; ++pixel) {
    const auto [first, second, fraction] = sampler.Around(pixel);
    taps.push_back({first, pixel, 1.0 - fraction});
    taps.push_back({second, pixel, fraction});
  }
  return taps;
}

// With aligned edges, pixels outside the image are left out and the others weigh more. The older
// alignments repeat the outermost pixel, and have a sharper kernel.
std::vector<ResampleTap> CubicTaps(int64_t original_size, int64_t resized_size,
                                   ResizeAlignment alignment) {
  constexpr float kSteps = 1024;  // TensorFlow reads its weights from a table of floats.
  const bool aligns_edges = alignment == ResizeAlignment::kEdges;
  const AxisSampler sampler(original_size, resized_size, alignment);
  std::vector<ResampleTap> taps;
  for (int64_t pixel = 0; pixel < resized_size; ++pixel) {
    const float position = sampler.Position(pixel);
    const float below = std::floor(position);
    const double fraction = std::rint((position - below) * kSteps) / kSteps;
    const int64_t first = static_cast<int64_t>(below) - 1;
    const auto inside = [&](int i) { return std::clamp<int64_t>(first + i, 0, original_size - 1); };
    std::array<float, 4> weights = {};
    float total = 0;
    for (int i = 0; i < std::ssize(weights); ++i) {
      if (aligns_edges && inside(i) != first + i) continue;
      weights[i] = CubicWeight(aligns_edges ? -0.5 : -0.75, i - 1 - fraction);
      total += weights[i];
    }
    const float gain = aligns_edges && total != 0 ? 1 / total : 1;
    for (int i = 0; i < std::ssize(weights); ++i)
      taps.push_back({inside(i), pixel, weights[i] * gain});
  }
  return taps;
}

// The mean over the stretch that a new pixel covers.
std::vector<ResampleTap> AreaTaps(int64_t original_size, int64_t resized_size,
                                  ResizeAlignment alignment) {
  const float scale = ResizeScale(original_size, resized_size, alignment);
  std::vector<ResampleTap> taps;
  for (int64_t pixel = 0; pixel < resized_size; ++pixel) {
    const double start = static_cast<float>(pixel) * scale;
    const double end = static_cast<float>(pixel + 1) * scale;
    // With aligned corners, a lone pixel is stretched without limit.
    if (scale == 0) taps.push_back({0, pixel, 1});
    for (auto i = static_cast<int64_t>(start); static_cast<double>(i) < end; ++i) {
      const auto edge = static_cast<double>(i);
      const double covered = std::min(edge + 1, end) - std::max(edge, start);
      taps.push_back({std::min(i, original_size - 1), pixel, covered / scale});
    }
  }
  return taps;
}

StatusOr<Tensor> Resample(OpKernelContext* context, const Resampling& resampling,
                          const Tensor& images, const TensorShape& shape) {
  const auto filter = [&](int /*axis*/, int64_t original_size,
                          int64_t resized_size) -> StatusOr<std::vector<ResampleTap>> {
    // None of these filters has more than four taps for each pixel on its longer side.
    TF_RETURN_IF_ERROR(CheckWorkingMemory(std::max(original_size, resized_size),
                                          "pixels along one axis", 4 * sizeof(ResampleTap)));
    return resampling.filter(original_size, resized_size, resampling.alignment);
  };
  return ResampleByAxis(context, filter, resampling.is_adjoint, images, shape);
}

StatusOr<Tensor> ResampleByAxis(OpKernelContext* context, AxisFilter filter, bool is_adjoint,
                                const Tensor& images, const TensorShape& shape) {
  TF_RETURN_IF_ERROR(shape.Validate());
  TF_ASSIGN_OR_RETURN(const Tensor rows, ResampleAxis(context, filter, is_adjoint, images,
                                                      kHeightAxis, shape.dim_size(kHeightAxis)));
  return ResampleAxis(context, filter, is_adjoint, rows, kWidthAxis, shape.dim_size(kWidthAxis));
}

}  // namespace graphrun
