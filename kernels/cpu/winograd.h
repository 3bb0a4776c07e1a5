// A 3x3 convolution as 16 matrix products between transformed tiles and transformed weights.
//
// The tiles are 2x2. Larger ones would save more arithmetic, but lose a digit of accuracy and make
// the weights four times as large, against 16/9 here.
#ifndef GRAPHRUN_KERNELS_CPU_WINOGRAD_H_
#define GRAPHRUN_KERNELS_CPU_WINOGRAD_H_

#include <vector>

#include "kernels/cpu/onednn.h"

namespace graphrun {

// Packs and runs like onednn::Convolution. It holds no data, and is thread-safe.
class WinogradConvolution {
 public:
  using Operands = onednn::Convolution::Operands;

  // Whether it applies to this shape, which oneDNN supports, and beats the direct algorithm.
  static bool Suits(const WindowShape& shape);

  explicit WinogradConvolution(const WindowShape& shape);

  Fingerprint PackedLayout() const;
  int64_t PackedBytes() const;

  // `filter` has its outputs last.
  void Pack(const float* filter, void* packed) const;

  // The operands have a bias. False, with the result undefined, if the convolution met NaN or an
  // infinity: the transforms would put NaN where the direct algorithm does not.
  StatusOr<bool> Run(const Operands& operands, const Activation& activation,
                     BufferPool* scratch) const;

 private:
  // The image, and the first row and column, of a tile of the output.
  struct Tile {
    int64_t image;
    int64_t row;
    int64_t column;
  };

  Tile TileAt(int64_t index) const;
  void Scatter(const Tile& tile, const float* input, float* planes) const;
  Status Multiply(const float* inputs, const void* packed_filter, float* products) const;
  bool Gather(const Tile& tile, const float* planes, const Operands& operands,
              const Activation& activation) const;

  WindowShape shape_;
  int64_t block_tiles_;  // Tiles are transformed and multiplied this many at a time.
  int64_t input_stride_;
  int64_t output_stride_;
  onednn::Convolution product_;  // For one plane, on one thread.
  std::vector<float> padding_;   // A pixel of zeros.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_WINOGRAD_H_
