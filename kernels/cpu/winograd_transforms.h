// The three transforms of Winograd's F(2x2, 3x3), which gets a 2x2 tile of a 3x3 convolution from
// 16 products instead of 36. Along one axis, for inputs d, weights g and their products m:
//
//   inputs   d0 - d2,  d1 + d2,             d2 - d1,             d1 - d3
//   weights  g0,       (g0 + g1 + g2) / 2,  (g0 - g1 + g2) / 2,  g2
//   outputs  m0 + m1 + m2,  m1 - m2 - m3
//
// Transformed values lie in 16 planes that start `plane_stride` floats apart. Every count is a
// multiple of kChannelMultiple.
#ifndef GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_
#define GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_

#include <array>
#include <cstdint>

namespace graphrun::winograd {

inline constexpr int kPlanes = 16;
inline constexpr int kChannelMultiple = 8;

// `filter` is [3, 3, count].
void TransformFilter(const float* filter, int64_t count, float* planes, int64_t plane_stride);

// `pixels` are those of a 4x4 patch, row by row.
void TransformInput(const std::array<const float*, kPlanes>& pixels, int64_t channels,
                    float* planes, int64_t plane_stride);

// Writes the pixels of a 2x2 tile, with `bias` added, leaving out those that are null. Returns
// whether all four are finite.
bool TransformOutput(const float* planes, int64_t plane_stride, const float* bias, int64_t channels,
                     const std::array<float*, 4>& pixels);

}  // namespace graphrun::winograd

#endif  // GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_
