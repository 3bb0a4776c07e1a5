#include "ops/elementwise_shapes.h"

namespace graphrun {
namespace {

bool MayBeEqual(int64_t a, int64_t b) { return a == b || a == kUnknownDim || b == kUnknownDim; }

}  // namespace

Status AddNShapeMismatch(const PartialTensorShape& first, int index,
                         const PartialTensorShape& other) {
  return errors::InvalidArgument("all inputs must have the same shape, but input ", index, " is ",
                                 other, " and those before it are ", first);
}

bool BiasIsChannelsFirst(const NodeInfo& node) {
  return node.op != "BiasAddV1" && node.attrs.at("data_format").s() == "NCHW";
}

StatusOr<int> BiasAxis(DimsView value, DimsView bias, bool channels_first) {
  if (value.size() < 2) {
    return errors::InvalidArgument("value must have at least 2 dimensions, but has shape ",
                                   DimsString(value));
  }
  const int axis = channels_first ? 1 : static_cast<int>(value.size()) - 1;
  if (bias.size() != 1 || !MayBeEqual(bias[0], value[axis])) {
    return errors::InvalidArgument("bias must be a vector as long as dimension ", axis, " of ",
                                   DimsString(value), ", but has shape ", DimsString(bias));
  }
  return axis;
}

Status CheckSelectShapes(const PartialTensorShape& condition, const PartialTensorShape& then,
                         const PartialTensorShape& otherwise) {
  if (!then.IsCompatibleWith(otherwise)) {
    return errors::InvalidArgument("the branches must have the same shape, but are ", then, " and ",
                                   otherwise);
  }
  const bool chooses_rows = condition.dims() == 1 && then.dims() > 1 &&
                            MayBeEqual(condition.dim_size(0), then.dim_size(0));
  if (condition.dims() == 0 || chooses_rows || condition.IsCompatibleWith(then)) return OkStatus();
  return errors::InvalidArgument(
      "condition must be a scalar, have one element for each row or have the branches' shape ",
      then, ", but has shape ", condition);
}

}  // namespace graphrun
