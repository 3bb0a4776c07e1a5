// The shape arithmetic of the ranges that go with quantised tensors.
#ifndef GRAPHRUN_OPS_QUANTIZED_QUANTIZATION_SHAPES_H_
#define GRAPHRUN_OPS_QUANTIZED_QUANTIZATION_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// As an `axis`: one range serves the whole tensor.
inline constexpr int64_t kNoChannelAxis = -1;

// The shape of the minima, and of the maxima, that `values` has: one for each index of `axis`.
StatusOr<SymbolicShape> RangeShape(const SymbolicShape& values, int64_t axis,
                                   const SymbolicShape& min, const SymbolicShape& max);

// The same, for the last axis or for none.
StatusOr<SymbolicShape> FakeRangeShape(const SymbolicShape& values, bool is_per_channel,
                                       const SymbolicShape& min, const SymbolicShape& max);

// There is a bias for each index of the last axis.
StatusOr<SymbolicShape> QuantizedBiasAddShape(const SymbolicShape& input,
                                              const SymbolicShape& bias);

// The `statistics` are the mean, variance, offset and scale, with an element for each channel.
StatusOr<SymbolicShape> QuantizedBatchNormShape(const SymbolicShape& images,
                                                const SymbolicShapes& statistics);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_QUANTIZED_QUANTIZATION_SHAPES_H_
