// A 2-D convolution without groups, as a packed product with a row for each window.
#ifndef GRAPHRUN_KERNELS_CPU_DIRECT_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_DIRECT_CONVOLUTION_H_

#include <optional>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/convolution_operands.h"
#include "kernels/cpu/reduced_product.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/core/parallel.h"

namespace graphrun {

// `count` rounded up to whole panels.
int64_t PaddedToPanels(int64_t count);

// It holds no data, and is cheap to make for each call.
class DirectConvolution {
 public:
  // False where most of the work would go into the padding, which is spelled out in memory.
  static bool Suits(const WindowShape& shape);

  // With a format, the source is encoded as it is padded, and the filter is a ReducedFilter's.
  explicit DirectConvolution(const WindowShape& shape,
                             std::optional<reduced::Format> format = std::nullopt);

  // The packed filter depends on the filter's shape alone.
  int64_t PackedFloats() const;
  void Pack(const FilterView& filter, float* packed) const;
  void Unpack(const float* packed, float* filter) const;

  // Writes only the panels of these outputs, which start at a panel, on the calling thread.
  void PackOutputs(const FilterView& filter, Interval outputs, float* panels) const;

  // The addend may be the result.
  Status Run(ConvolutionOperands operands, BufferPool* scratch) const;

  // The same for these pixels of the result alone, of which there are some.
  Status RunOn(absl::Span<const Interval> pixels, ConvolutionOperands operands,
               BufferPool* scratch) const;

  // For a consumer that wants the result piece by piece. First PadSource, whose result lasts as
  // long as the temporaries of `scratch`. Then Compute writes some `channels`, which start at a
  // panel, of as many pixels as it is given places for, on the calling thread.
  Status PadSource(ConvolutionOperands* operands, BufferPool* scratch) const;
  void Compute(const ConvolutionOperands& operands, int64_t first_pixel, Interval channels,
               absl::Span<float* const> results) const;

  const WindowShape& shape() const { return shape_; }
  double Cycles() const;

 private:
  // Whether the outputs would leave most of a vector idle. They are then dot products, and the
  // packed filter is [outputs, depth] instead of panels.
  bool IsNarrow() const;

  void FindWindows(const float* source, int64_t first_pixel,
                   absl::Span<const float*> windows) const;
  void ComputeInPlace(const ConvolutionOperands& operands, Interval pixels,
                      Interval channels) const;

  const WindowShape& shape_;
  std::optional<reduced::Format> format_;
  int64_t pixel_floats_;  // In the padded source.
  int64_t depth_;         // The floats that one output has in the packed filter.
  int64_t padded_rows_;
  int64_t padded_columns_;
  int64_t segment_length_;
  absl::InlinedVector<int64_t, 9> segments_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_DIRECT_CONVOLUTION_H_
