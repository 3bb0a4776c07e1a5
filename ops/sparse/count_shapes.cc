#include "ops/sparse/count_shapes.h"

#include <algorithm>

namespace graphrun {

StatusOr<SymbolicShape> DenseCountedRows(const SymbolicShape& values) {
  if (values.rank() == 0 || values.rank() > 2) {
    return errors::InvalidArgument("values must have rank 1 or 2, found shape ", values);
  }
  return WithoutLast(values, 1);
}

StatusOr<SymbolicShape> RaggedCountedRows(const SymbolicShape& splits) {
  TF_RETURN_IF_ERROR(splits.Expect("splits", {kUnknownDim}));
  return SymbolicShape(Dims{ExcessOfSize(splits[0], 1)});
}

StatusOr<SymbolicShape> SparseCountedRows(const SparseParts& input) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape indices, input.Check());
  const int64_t rank = indices[1];
  if (!IsKnownSize(rank)) return SymbolicShape();
  if (rank == 0) return errors::InvalidArgument("dense_shape must not be empty");
  return SymbolicShape(rank == 1 ? Dims{} : Dims{input.dense_shape[0]});
}

StatusOr<SymbolicShape> BinnedShape(const SymbolicShape& rows, const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const int64_t bins, ScalarSize("size", size));
  return JoinShapes(rows, Dims{bins});
}

StatusOr<SymbolicShape> EditDistanceShape(const SparseParts& hypothesis, const SparseParts& truth) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape hypothesis_indices, hypothesis.Check());
  TF_ASSIGN_OR_RETURN(const SymbolicShape truth_indices, truth.Check());
  int64_t rank = hypothesis_indices[1];
  if (!MergeSize(truth_indices[1], &rank)) {
    return errors::InvalidArgument("hypothesis has rank ", hypothesis_indices[1],
                                   ", but truth has rank ", truth_indices[1]);
  }
  if (!IsKnownSize(rank)) return SymbolicShape();
  if (rank < 2 || rank > kMaxRank) {
    return errors::InvalidArgument("hypothesis and truth must have a rank from 2 to ", kMaxRank,
                                   ", found ", rank);
  }
  Dims sizes(rank - 1, kUnknownDim);
  for (int64_t axis = 0; axis + 1 < rank; ++axis) {
    const auto [smaller, larger] =
        std::minmax({hypothesis.dense_shape[axis], truth.dense_shape[axis]});
    if (IsKnownSize(smaller)) sizes[axis] = larger;
  }
  return sizes;
}

}  // namespace graphrun
