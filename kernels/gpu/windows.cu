#include "kernels/gpu/windows.h"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/sliding_window.h"
#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace {

// The geometry, for a launch to capture.
struct Windows {
  explicit Windows(const WindowShape& shape)
      : rows(shape.axes[0]), columns(shape.axes[1]), channels(shape.in_channels) {}

  // Where the first tap of an output pixel lies, which may be outside the image.
  struct Corner {
    int64_t image, row, column;
  };

  GRAPHRUN_ON_GPU Corner CornerOf(int64_t pixel) const {
    const int64_t line = pixel / columns.output;
    const int64_t image = line / rows.output;
    return {image, (line - image * rows.output) * rows.stride - rows.pad_before,
            (pixel - line * columns.output) * columns.stride - columns.pad_before};
  }

  // Zeros for a tap in the padding.
  GRAPHRUN_ON_GPU Quad Read(const float* input, const Corner& corner, int64_t row_tap,
                            int64_t column_tap, int64_t channel) const {
    const int64_t y = corner.row + row_tap * rows.dilation;
    const int64_t x = corner.column + column_tap * columns.dilation;
    if (y < 0 || y >= rows.input || x < 0 || x >= columns.input) return {};
    const int64_t pixel = (corner.image * rows.input + y) * columns.input + x;
    return Quad::Load(input + pixel * channels + channel, channels - channel);
  }

  WindowAxis rows, columns;
  int64_t channels;
};

}  // namespace

bool IsPointwise(const WindowShape& shape) {
  return std::ranges::all_of(shape.axes, [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.output == axis.input;
  });
}

Tensor Patches(Backend& gpu, const WindowShape& shape, const Tensor& input) {
  if (IsPointwise(shape)) return input;
  const Windows windows(shape);
  const int64_t taps = shape.axes[0].taps * shape.axes[1].taps;
  const int64_t channels = shape.in_channels;
  Tensor patches = OrThrow(AllocateIn(&gpu, DT_FLOAT, {OutputPixels(shape), taps * channels}));
  const float* const in = Elements<const float>(input);
  float* const out = Elements<float>(patches);
  // A thread copies a whole row of taps, since finding its place takes longer than one copy.
  LaunchQuads(gpu, OutputPixels(shape) * windows.rows.taps, channels,
              [=] GRAPHRUN_ON_GPU(int64_t row, int64_t channel) {
                const int64_t pixel = row / windows.rows.taps;
                const int64_t row_tap = row - pixel * windows.rows.taps;
                const Windows::Corner corner = windows.CornerOf(pixel);
                float* to = out + row * windows.columns.taps * channels + channel;
                for (int64_t tap = 0; tap < windows.columns.taps; ++tap, to += channels)
                  windows.Read(in, corner, row_tap, tap, channel).Store(to, channels - channel);
              });
  return patches;
}

void ConvolveDepthwise(Backend& gpu, const WindowShape& shape, const Tensor& input,
                       const Tensor& filter, const Epilogue::Finisher& finisher) {
  const Windows windows(shape);
  const int64_t channels = shape.in_channels;
  const float* const in = Elements<const float>(input);
  const float* const weights = Elements<const float>(filter);
  LaunchQuads(
      gpu, OutputPixels(shape), channels, [=] GRAPHRUN_ON_GPU(int64_t pixel, int64_t channel) {
        const Windows::Corner corner = windows.CornerOf(pixel);
        const float* tap = weights + channel;
        Quad sums{};
        for (int64_t i = 0; i < windows.rows.taps; ++i) {
          for (int64_t j = 0; j < windows.columns.taps; ++j, tap += channels) {
            sums = ForAll([](float x, float weight, float sum) { return std::fma(x, weight, sum); },
                          windows.Read(in, corner, i, j, channel),
                          Quad::Load(tap, channels - channel), sums);
          }
        }
        finisher.Finish(sums, pixel, channel);
      });
}

}  // namespace graphrun::gpu
