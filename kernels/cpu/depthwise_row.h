// The inner loops of a depthwise convolution.
#ifndef GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_
#define GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_

#include "kernels/cpu/activation.h"
#include "ops/nn/window_shapes.h"

namespace graphrun::depthwise {

inline constexpr int kChannelMultiple = 8;

// Some of the channels of one row of the result.
struct Row {
  WindowAxis columns;
  int64_t channels = 0;      // A multiple of kChannelMultiple.
  int64_t all_channels = 0;  // In a tap of the filter.

  // The rows of the image that the window covers. They have `channels` in a pixel, and their
  // padding spelled out.
  absl::Span<const float* const> sources;
  const float* filter = nullptr;  // From the row of taps for the first of those.
  const float* bias = nullptr;    // May be null.
  Clamp clamp;
  float* result = nullptr;
  int64_t result_step = 0;  // From one pixel to the next.
};

void Convolve(const Row& row);

}  // namespace graphrun::depthwise

#endif  // GRAPHRUN_KERNELS_CPU_DEPTHWISE_ROW_H_
