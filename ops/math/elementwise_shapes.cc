#include "ops/math/elementwise_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

bool MayBeEqual(int64_t a, int64_t b) { return a == b || a == kUnknownDim || b == kUnknownDim; }

}  // namespace

Status CheckSameShapes(const Tensor& a, const Tensor& b) {
  if (a.IsSameSize(b)) return OkStatus();
  return errors::InvalidArgument("the inputs must have the same shape, but are ", a, " and ", b);
}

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

StatusOr<SymbolicShape> BetaincShape(const SymbolicShape& a, const SymbolicShape& b,
                                     const SymbolicShape& x) {
  if (a.rank() == 0 && b.rank() == 0) return x;
  SymbolicShape shape;
  for (const SymbolicShape* operand : {&a, &b, &x}) {
    if (operand->rank() == 0) continue;
    TF_ASSIGN_OR_RETURN(shape, MergeShapes("each operand that is no scalar", *operand, shape));
  }
  return shape;
}

StatusOr<SymbolicShape> CrossShape(const SymbolicShape& a, const SymbolicShape& b) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, MergeShapes("b", b, a));
  TF_RETURN_IF_ERROR(ExpectMinRank("a", shape, 1));
  return MergeShapes("a", shape, JoinShapes(WithoutLast(shape, 1), Dims{3}));
}

}  // namespace graphrun
