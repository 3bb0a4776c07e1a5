#include "ops/quantized/quantization_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> ChannelRangeShape(int64_t channels, const SymbolicShape& min,
                                          const SymbolicShape& max) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, MergeShapes("the minima", min, Dims{channels}));
  return MergeShapes("the maxima", max, shape);
}

}  // namespace

StatusOr<SymbolicShape> RangeShape(const SymbolicShape& values, int64_t axis,
                                   const SymbolicShape& min, const SymbolicShape& max) {
  if (axis == kNoChannelAxis) {
    TF_RETURN_IF_ERROR(ExpectLenientScalar("the minimum", min));
    TF_RETURN_IF_ERROR(ExpectLenientScalar("the maximum", max));
    return SymbolicShape(Dims{});
  }
  if (axis < 0 || axis >= (values.has_rank() ? values.rank() : kMaxRank)) {
    return errors::InvalidArgument("axis ", axis, " is neither -1 nor an axis of ", values);
  }
  return ChannelRangeShape(values[static_cast<int>(axis)], min, max);
}

StatusOr<SymbolicShape> FakeRangeShape(const SymbolicShape& values, bool is_per_channel,
                                       const SymbolicShape& min, const SymbolicShape& max) {
  if (!is_per_channel) return RangeShape(values, kNoChannelAxis, min, max);
  TF_RETURN_IF_ERROR(ExpectMinRank("inputs", values, 1));
  return ChannelRangeShape(SizeFromEnd(values, 1), min, max);
}

StatusOr<SymbolicShape> QuantizedBiasAddShape(const SymbolicShape& input,
                                              const SymbolicShape& bias) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, 2));
  TF_ASSIGN_OR_RETURN(const SymbolicShape channels,
                      MergeShapes("bias", bias, Dims{SizeFromEnd(input, 1)}));
  return JoinShapes(WithoutLast(input, 1), channels);
}

StatusOr<SymbolicShape> QuantizedBatchNormShape(const SymbolicShape& images,
                                                const SymbolicShapes& statistics) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, images.WithRank("t", 4));
  SymbolicShape channels = Dims{input[3]};
  for (const SymbolicShape& vector : statistics) {
    TF_ASSIGN_OR_RETURN(channels, MergeShapes("each of m, v, beta and gamma", vector, channels));
  }
  return JoinShapes(WithoutLast(input, 1), channels);
}

}  // namespace graphrun
