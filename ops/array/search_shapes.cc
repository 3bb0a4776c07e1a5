#include "ops/array/search_shapes.h"

#include "ops/axis.h"

namespace graphrun {

StatusOr<int> UniqueAxis(const SymbolicShape& x, const IndexOperand& axis) {
  TF_RETURN_IF_ERROR(axis.ExpectVector("axis"));
  if (axis.count() == 0) {
    TF_RETURN_IF_ERROR(x.Expect("x", {kUnknownDim}));
    return 0;
  }
  TF_RETURN_IF_ERROR(axis.ExpectOneElement("axis"));
  if (!x.has_rank() || !axis.is_known(0)) return kUnknownDim;
  return CanonicalAxis(axis[0], x.rank());
}

StatusOr<SymbolicShape> BoundShape(const SymbolicShape& sorted_inputs,
                                   const SymbolicShape& values) {
  TF_RETURN_IF_ERROR(sorted_inputs.Expect("sorted_inputs", {kUnknownDim, kUnknownDim}));
  return MergeShapes("values", values, Dims{sorted_inputs[0], kUnknownDim});
}

StatusOr<SymbolicShape> FeatureBucketsShape(const SymbolicShape& values,
                                            const SymbolicShape& boundaries) {
  TF_RETURN_IF_ERROR(boundaries.Expect("bucket_boundaries", {kUnknownDim}));
  return values.WithRank("float_values", 1);
}

StatusOr<SymbolicShape> BincountShape(const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const int64_t bins, ScalarSize("size", size));
  return Dims{bins};
}

StatusOr<SymbolicShape> DenseBincountShape(const SymbolicShape& input, const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape bins, BincountShape(size));
  if (input.rank() > 2)
    return errors::InvalidArgument("input must have rank 2 or less, found shape ", input);
  return input.rank() == 0 ? bins : JoinShapes(WithoutLast(input, 1), bins);
}

StatusOr<SymbolicShape> NearestNeighborsShape(const SymbolicShape& points,
                                              const SymbolicShape& centers, const IndexOperand& k) {
  TF_RETURN_IF_ERROR(points.Expect("points", {kUnknownDim, kUnknownDim}));
  TF_RETURN_IF_ERROR(centers.Expect("centers", {kUnknownDim, points[1]}));
  TF_ASSIGN_OR_RETURN(const int64_t wanted, ScalarSize("k", k));
  const bool is_known = IsKnownSize(wanted) && IsKnownSize(centers[0]);
  return Dims{points[0], is_known ? std::min(wanted, centers[0]) : kUnknownDim};
}

}  // namespace graphrun
