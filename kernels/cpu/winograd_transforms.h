// The three transforms of Winograd's minimal filtering, which gets a tile of a convolution from far
// fewer products. Along one axis, the inputs and the taps are polynomials, evaluated at some points
// and multiplied there.
//
// Transformed values lie in planes that start `plane_stride` floats apart. Every count is a
// multiple of kChannelMultiple.
#ifndef GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_
#define GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_

#include <cstdint>

#include "kernels/cpu/activation.h"

namespace graphrun::winograd {

inline constexpr int kChannelMultiple = 8;
inline constexpr int kMaxPlanes = 36;

// A tile of `tile` outputs along each of one or two axes, from as many `taps` along each.
struct Form {
  constexpr int points() const { return tile + taps - 1; }
  constexpr int planes() const { return axes == 1 ? points() : points() * points(); }
  bool operator==(const Form&) const = default;

  int tile;
  int taps;
  int axes;
};

// None multiplies rounding errors by much more than ten.
inline constexpr Form kForms[] = {{2, 3, 2}, {4, 3, 2}, {2, 5, 2}, {4, 3, 1}, {4, 5, 1}, {4, 7, 1}};

// `filter` has `count` floats for each tap.
void TransformFilter(Form form, const float* filter, int64_t count, float* planes,
                     int64_t plane_stride);

// `pixels` are those of a patch with points() along each axis, row by row.
void TransformInput(Form form, const float* const* pixels, int64_t channels, float* planes,
                    int64_t plane_stride);

// Writes the pixels of a tile, row by row, with `bias` added unless it is null, and clamped.
// Returns whether they are sound: the products are finite, and not so much larger than a pixel that
// their rounding errors would show in it. Pixels that go to `discarded` do not count.
bool TransformOutput(Form form, const float* planes, int64_t plane_stride, const float* bias,
                     Clamp clamp, int64_t channels, float* const* pixels, const float* discarded);

// Writes a factor for each plane, by which a transformed filter sums to this tap.
void SharesOfTap(Form form, int tap, float* shares);

}  // namespace graphrun::winograd

#endif  // GRAPHRUN_KERNELS_CPU_WINOGRAD_TRANSFORMS_H_
