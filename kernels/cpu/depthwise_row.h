// The inner loops of a depthwise convolution.
#ifndef GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_
#define GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_

#include "kernels/cpu/activation.h"
#include "ops/nn/window_shapes.h"

namespace graphrun::depthwise {

// The source is read in whole vectors, so this many floats must follow it.
inline constexpr int kOverreadFloats = 16;

// So many pixels are computed at a time. With seven taps beside them, their sums nearly fill
// sixteen registers.
inline constexpr int kBlockPixels = 7;

// Some of the channels of one row of the result.
struct Row {
  WindowAxis columns;
  int64_t channels = 0;  // Whole groups.
  int64_t group = 1;     // It divides the lanes of a vector, or is a multiple of them.

  // The rows of the image that the window covers. They have `channels` in a pixel, and their
  // padding spelled out.
  absl::Span<const float* const> sources;

  // For each vector of channels, [rows, group, columns, lanes], from the row for the first source.
  const float* filter = nullptr;
  int64_t filter_step = 0;  // From one vector of channels to the next.

  const float* bias = nullptr;  // May be null.
  Clamp clamp;
  float* result = nullptr;
  int64_t result_step = 0;  // From one pixel to the next.
};

// With groups, the row has kBlockPixels or more.
void Convolve(const Row& row);

}  // namespace graphrun::depthwise

#endif  // GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_
