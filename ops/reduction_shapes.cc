#include "ops/reduction_shapes.h"

#include "ops/axis.h"

namespace graphrun {

StatusOr<AxisMask> ReducedAxes(DimsView axes, int rank) {
  AxisMask reduced(rank, false);
  for (const int64_t given : axes) {
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(given, rank));
    if (reduced[axis]) {
      return errors::InvalidArgument("axes [", StrJoin(axes, ","), "] name dimension ", axis,
                                     " twice");
    }
    reduced[axis] = true;
  }
  return reduced;
}

StatusOr<int> SearchedAxis(DimsView dims, int64_t axis) {
  TF_ASSIGN_OR_RETURN(const int searched, CanonicalAxis(axis, static_cast<int>(dims.size())));
  if (dims[searched] == 0) {
    return errors::InvalidArgument("axis ", axis, " of shape ", DimsString(dims),
                                   " is empty, so it has no extreme");
  }
  return searched;
}

Status CheckTopK(DimsView dims, int64_t k) {
  if (k < 0) return errors::InvalidArgument("k must not be negative, but is ", k);
  if (dims.empty() || (dims.back() != kUnknownDim && dims.back() < k)) {
    return errors::InvalidArgument("input must have a last dimension of at least k = ", k,
                                   ", but has shape ", DimsString(dims));
  }
  return OkStatus();
}

}  // namespace graphrun
