// The attrs and shape rules of the normalising ops. Shape functions and kernels share them, so any
// size may be kUnknownDim.
#ifndef GRAPHRUN_OPS_NN_NORMALIZATION_SHAPES_H_
#define GRAPHRUN_OPS_NN_NORMALIZATION_SHAPES_H_

#include "runtime/core/tensor_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

Status CheckSoftmaxShape(const PartialTensorShape& logits);

Status CheckLrnShape(const PartialTensorShape& input);

// What a node of any version of FusedBatchNorm asks for.
struct BatchNormSpec {
  // The inputs, in order. All but the first are vectors.
  enum Input { kX, kScale, kOffset, kMean, kVariance, kInputCount };

  explicit BatchNormSpec(const AttrMap& attrs);

  // Whether a vector has one element for each channel. Training that does not update the mean and
  // the variance ignores them.
  bool Uses(int input) const { return input < kMean || !is_training || average_factor != 1; }

  Status CheckX(const PartialTensorShape& x) const;
  Status CheckVector(int input, const PartialTensorShape& shape, int64_t channels) const;

  int rank;
  int channel_axis;
  bool is_training;
  float epsilon;
  float average_factor;  // The weight of this batch in the running mean and variance.
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_NORMALIZATION_SHAPES_H_
