#include "ops/nn/normalization_shapes.h"

namespace graphrun {

Status CheckSoftmaxShape(const PartialTensorShape& logits) {
  if (logits.dims() != 0) return OkStatus();
  return errors::InvalidArgument("logits must have at least 1 dimension, but is a scalar");
}

Status CheckLrnShape(const PartialTensorShape& input) {
  if (input.unknown_rank() || input.dims() == 4) return OkStatus();
  return errors::InvalidArgument("input must have 4 dimensions, but has shape ", input);
}

BatchNormSpec::BatchNormSpec(const AttrMap& attrs)
    : rank(static_cast<int>(attrs.at("data_format").s().size())),
      channel_axis(static_cast<int>(attrs.at("data_format").s().find('C'))),
      is_training(attrs.at("is_training").b()),
      epsilon(attrs.at("epsilon").f()),
      average_factor(attrs.at("exponential_avg_factor").f()) {}

Status BatchNormSpec::CheckX(const PartialTensorShape& x) const {
  if (x.unknown_rank() || x.dims() == rank) return OkStatus();
  return errors::InvalidArgument("x must have the ", rank,
                                 " dimensions of its data_format, but has shape ", x);
}

Status BatchNormSpec::CheckVector(int input, const PartialTensorShape& shape,
                                  int64_t channels) const {
  static constexpr const char* kNames[kInputCount] = {"x", "scale", "offset", "mean", "variance"};
  const PartialTensorShape expected = {Uses(input) ? channels : kUnknownDim};
  if (shape.IsCompatibleWith(expected)) return OkStatus();
  return errors::InvalidArgument(kNames[input], " must have shape ", expected, ", but has ", shape);
}

}  // namespace graphrun
