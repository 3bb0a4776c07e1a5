// The sliding-window engine: it works out which input pixels each output pixel sees. A pixel is
// numbered by its position in [batch, planes, rows, columns], where a 2-D image has one plane.
#ifndef GRAPHRUN_KERNELS_CPU_SLIDING_WINDOW_H_
#define GRAPHRUN_KERNELS_CPU_SLIDING_WINDOW_H_

#include <algorithm>
#include <cstdint>

#include "ops/nn/window_shapes.h"

namespace graphrun {

inline WindowAxis PlanesOf(const WindowShape& shape) { return shape.planes.value_or(WindowAxis()); }

// The input positions from a window's first tap to its last.
inline int64_t ExtentOf(const WindowAxis& axis) { return (axis.taps - 1) * axis.dilation + 1; }

// The window of one output pixel, less what lies in the padding.
class Window {
 public:
  Window(const WindowShape& shape, int64_t output_pixel) : shape_(shape) {
    const auto& [rows, columns] = shape.axes;
    columns_ = Clip(columns, output_pixel % columns.output);
    rows_ = Clip(rows, output_pixel / columns.output % rows.output);
    image_ = output_pixel / columns.output / rows.output;
    if (!shape.planes) return;
    planes_ = Clip(*shape.planes, image_ % shape.planes->output);
    image_ /= shape.planes->output;
  }

  // The position in the batch.
  int64_t image() const { return image_; }

  int64_t size() const {
    return (planes_.end - planes_.begin) * (rows_.end - rows_.begin) *
           (columns_.end - columns_.begin);
  }

  // Calls `visit(input_pixel, tap)` in row-major order, where `tap` is the position in the filter's
  // [planes, rows, columns].
  template <typename Visit>
  void ForEachTap(Visit visit) const {
    const WindowAxis planes = PlanesOf(shape_);
    const auto& [rows, columns] = shape_.axes;
    for (int64_t k = planes_.begin; k < planes_.end; ++k) {
      const int64_t plane = image_ * planes.input + planes_.origin + k * planes.dilation;
      for (int64_t i = rows_.begin; i < rows_.end; ++i) {
        const int64_t row = plane * rows.input + rows_.origin + i * rows.dilation;
        for (int64_t j = columns_.begin; j < columns_.end; ++j) {
          visit(row * columns.input + columns_.origin + j * columns.dilation,
                (k * rows.taps + i) * columns.taps + j);
        }
      }
    }
  }

 private:
  // Taps [begin, end) are inside the input, and tap 0 would be at `origin`.
  struct TapRange {
    int64_t origin = 0;
    int64_t begin = 0;
    int64_t end = 0;
  };

  static TapRange Clip(const WindowAxis& axis, int64_t output) {
    const int64_t origin = output * axis.stride - axis.pad_before;
    const auto taps_before = [&](int64_t position) {
      return std::clamp<int64_t>((position - origin + axis.dilation - 1) / axis.dilation, 0,
                                 axis.taps);
    };
    return {origin, taps_before(0), taps_before(axis.input)};
  }

  const WindowShape& shape_;
  int64_t image_;
  TapRange planes_ = {.end = 1};
  TapRange rows_;
  TapRange columns_;
};

inline int64_t OutputPixels(const WindowShape& shape) {
  return shape.batch * PlanesOf(shape).output * shape.axes[0].output * shape.axes[1].output;
}

inline int64_t InputPixelsPerImage(const WindowShape& shape) {
  return PlanesOf(shape).input * shape.axes[0].input * shape.axes[1].input;
}

// The multiplications, or comparisons, that one output pixel takes.
inline double WorkPerPixel(const WindowShape& shape) {
  const int64_t group_size = shape.in_channels / std::max<int64_t>(shape.groups, 1);
  return static_cast<double>(PlanesOf(shape).taps) *
         static_cast<double>(shape.axes[0].taps * shape.axes[1].taps) *
         static_cast<double>(group_size) * static_cast<double>(shape.out_channels);
}

// Those of a convolution's direct algorithm, padding included.
inline double MultiplyAddsOf(const WindowShape& shape) {
  return static_cast<double>(OutputPixels(shape)) * WorkPerPixel(shape);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SLIDING_WINDOW_H_
