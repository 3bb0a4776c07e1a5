// A 2-D convolution in which each channel has a filter of its own, or each small group of channels
// makes as many outputs.
//
// The source passes through a ring of a few padded rows, a slice of the channels at a time. Another
// convolution may compute those rows in place, so that its result never leaves the cache.
#ifndef GRAPHRUN_KERNELS_CPU_DEPTHWISE_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_DEPTHWISE_CONVOLUTION_H_

#include "kernels/cpu/direct_convolution.h"

namespace graphrun {

// It holds no data, and is cheap to make for each call.
class DepthwiseConvolution {
 public:
  // The convolution whose result is the source. Its operands have no result.
  struct Producer {
    const DirectConvolution& convolution;
    ConvolutionOperands operands;
  };

  static bool Suits(const WindowShape& shape);

  explicit DepthwiseConvolution(const WindowShape& shape) : shape_(shape) {}

  int64_t PackedFloats() const;
  void Pack(const FilterView& filter, float* packed) const;
  void Unpack(const float* packed, float* filter) const;

  Status Run(const ConvolutionOperands& operands, BufferPool* scratch) const {
    return Run(operands, nullptr, scratch);
  }

  // `producer` may be null.
  Status Run(const ConvolutionOperands& operands, Producer* producer, BufferPool* scratch) const;

 private:
  int64_t group() const { return shape_.in_channels / shape_.groups; }

  // Calls `visit(tap, input, output, position)` for each weight and its position when packed.
  template <typename Visit>
  void ForEachWeight(Visit visit) const;

  const WindowShape& shape_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_DEPTHWISE_CONVOLUTION_H_
