// Where a resized image's pixels lie in the original. Positions are computed in float, operation
// for operation as in TensorFlow: a different rounding would read different pixels.
#ifndef GRAPHRUN_KERNELS_IMAGE_AXIS_SAMPLER_H_
#define GRAPHRUN_KERNELS_IMAGE_AXIS_SAMPLER_H_

#include <algorithm>
#include <cmath>

#include "kernels/host_device.h"
#include "ops/image/resize_shapes.h"
#include "runtime/core/tensor.h"

namespace graphrun {

inline constexpr int kHeightAxis = 1;
inline constexpr int kWidthAxis = 2;
inline constexpr int kChannelAxis = 3;

// Two neighbouring input pixels, and how far an output pixel lies from the first to the second.
struct Neighbors {
  int64_t first;
  int64_t second;
  float fraction;
};

// Finds the input pixels of each output pixel along one axis.
class AxisSampler {
 public:
  AxisSampler(const Tensor& input, const Tensor& output, int axis, ResizeAlignment alignment)
      : AxisSampler(input.dim_size(axis), output.dim_size(axis), alignment) {}

  AxisSampler(int64_t input_size, int64_t output_size, ResizeAlignment alignment)
      : alignment_(alignment),
        scale_(ResizeScale(input_size, output_size, alignment)),
        shift_(alignment == ResizeAlignment::kEdges ? 0.5F : 0),
        last_(input_size - 1) {}

  // In input pixels from the centre of the first.
  GRAPHRUN_HOST_DEVICE float Position(int64_t pixel) const { return Scaled(pixel) - shift_; }

  GRAPHRUN_HOST_DEVICE int64_t Nearest(int64_t pixel) const {
    const float position = Scaled(pixel);
    return Clamp(alignment_ == ResizeAlignment::kCornerPixels ? std::round(position) : position);
  }

  GRAPHRUN_HOST_DEVICE Neighbors Around(int64_t pixel) const {
    const float position = Position(pixel);
    const float below = std::floor(position);
    return {Clamp(below), Clamp(std::ceil(position)), position - below};
  }

 private:
  GRAPHRUN_HOST_DEVICE float Scaled(int64_t pixel) const {
    return (static_cast<float>(pixel) + shift_) * scale_;
  }
  GRAPHRUN_HOST_DEVICE int64_t Clamp(float position) const {
    return std::clamp<int64_t>(static_cast<int64_t>(position), 0, last_);
  }

  ResizeAlignment alignment_;
  float scale_;
  float shift_;
  int64_t last_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_IMAGE_AXIS_SAMPLER_H_
