// A convolution with stride 1 and a window of 3x3, 5x5, or a line of 3, 5 or 7, as products between
// transformed tiles and transformed weights. It takes 2 to 4 times less arithmetic, for weights
// that are 1.4 to 4 times as large.
#ifndef GRAPHRUN_KERNELS_CPU_WINOGRAD_H_
#define GRAPHRUN_KERNELS_CPU_WINOGRAD_H_

#include <vector>

#include "kernels/cpu/direct_convolution.h"
#include "kernels/cpu/winograd_transforms.h"

namespace graphrun {

// It holds no data, and is cheap to make for each call.
class WinogradConvolution {
 public:
  // For a shape that suits DirectConvolution. `tile` is 2 or 4.
  static bool Applies(const WindowShape& shape, int tile);

  WinogradConvolution(const WindowShape& shape, int tile);

  // The packed filter depends on the filter's shape and the tile alone.
  int64_t PackedFloats() const { return form_.planes() * plane_floats_; }
  void Pack(const FilterView& filter, float* packed) const;

  // Right up to rounding. A weight that rounding cannot tell from zero is zero.
  void Unpack(const float* packed, float* filter) const;

  // The transforms spread the rounding error of a large value, and any NaN or infinity, to outputs
  // whose windows exclude it. Returns the pixels for which that may matter, in whole rows and in
  // order. They are left to the direct algorithm.
  StatusOr<std::vector<Interval>> Run(const ConvolutionOperands& operands,
                                      BufferPool* scratch) const;

  double Cycles() const;

 private:
  // The image, and the first row and column, of a tile of the output.
  struct Tile {
    int64_t image;
    int64_t row;
    int64_t column;
  };
  struct Workspace;

  Tile TileAt(int64_t index) const;
  std::vector<Interval> PixelsOf(absl::Span<const uint8_t> doubtful_bands) const;
  void RunBlock(const ConvolutionOperands& operands, Interval tiles, Interval channels,
                const Workspace& space) const;
  void Scatter(const Tile& tile, const float* source, const Workspace& space, float* planes) const;
  void Multiply(const float* filter, int64_t tiles, Interval channels,
                const Workspace& space) const;
  bool Gather(const Tile& tile, const float* planes, Interval channels, const Workspace& space,
              const ConvolutionOperands& operands) const;

  const WindowShape& shape_;
  winograd::Form form_;
  int tile_rows_;
  int tile_columns_;
  int64_t tiles_down_;
  int64_t tiles_across_;
  int64_t plane_floats_;  // Of the packed filter.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_WINOGRAD_H_
