#include "ops/math/reduction_shapes.h"

#include "ops/axis.h"
#include "ops/shape_algebra.h"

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

StatusOr<SymbolicShape> NthElementShape(const SymbolicShape& input, const IndexOperand& n) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, 1));
  TF_ASSIGN_OR_RETURN(const int64_t rank, ScalarSize("n", n));
  const int64_t length = SizeFromEnd(input, 1);
  if (IsKnownSize(length) && rank >= length) {
    return errors::InvalidArgument("input must have a last dimension above n = ", rank,
                                   ", but has shape ", input);
  }
  return WithoutLast(input, 1);
}

StatusOr<SymbolicShape> InTopKShape(const SymbolicShape& predictions,
                                    const SymbolicShape& targets) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix, predictions.WithRank("predictions", 2));
  return MergeShapes("targets", targets, Dims{matrix[0]});
}

StatusOr<SymbolicShape> HistogramShape(const SymbolicShape& value_range, const IndexOperand& bins) {
  TF_RETURN_IF_ERROR(value_range.Expect("value_range", {2}));
  TF_RETURN_IF_ERROR(bins.ExpectScalar("nbins"));
  TF_ASSIGN_OR_RETURN(const int64_t count, bins.SizeAt("nbins", 0, /*minimum=*/1));
  return SymbolicShape(Dims{count});
}

}  // namespace graphrun
