#include "ops/array/transpose_shapes.h"

#include <algorithm>

#include "ops/axis.h"
#include "ops/shape_algebra.h"

namespace graphrun {

StatusOr<Dims> DistinctAxes(std::string_view name, const IndexOperand& axes, int rank) {
  if (axes.count() > rank) {
    return errors::InvalidArgument(name, " lists ", axes.count(), " axes of a tensor of rank ",
                                   rank);
  }
  Dims distinct(axes.count(), kUnknownDim);
  for (int i = 0; i < std::ssize(distinct); ++i) {
    if (!axes.is_known(i)) continue;
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(axes[i], rank));
    if (std::ranges::find(distinct, axis) != distinct.end()) {
      return errors::InvalidArgument(name, " lists axis ", axis, " twice: ", axes);
    }
    distinct[i] = axis;
  }
  return distinct;
}

StatusOr<SymbolicShape> TransposeShape(const SymbolicShape& input,
                                       const IndexOperand& permutation) {
  TF_RETURN_IF_ERROR(permutation.ExpectVector("perm", input.rank()));
  if (!input.has_rank()) return SymbolicShape::OfRank(permutation.count());
  if (permutation.count() == kUnknownDim) return SymbolicShape::OfRank(input.rank());
  TF_ASSIGN_OR_RETURN(const Dims axes, DistinctAxes("perm", permutation, input.rank()));
  if (input.rank() == 1) return input;
  Dims sizes;
  for (const int64_t axis : axes) {
    sizes.push_back(axis == kUnknownDim ? kUnknownDim : input.sizes()[axis]);
  }
  return sizes;
}

StatusOr<SymbolicShape> ReverseShape(const SymbolicShape& input, const SymbolicShape& flags) {
  TF_RETURN_IF_ERROR(flags.Expect("dims", {input.rank()}));
  return input.WithRank("tensor", flags[0]);
}

StatusOr<SymbolicShape> ReverseV2Shape(const SymbolicShape& input, const IndexOperand& axes) {
  TF_RETURN_IF_ERROR(axes.ExpectVector("axis"));
  if (input.has_rank() && axes.count() != kUnknownDim) {
    TF_RETURN_IF_ERROR(DistinctAxes("axis", axes, input.rank()).status());
  }
  return input;
}

StatusOr<SymbolicShape> RollShape(const SymbolicShape& input, const SymbolicShape& shift,
                                  const SymbolicShape& axes) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, 1));
  TF_ASSIGN_OR_RETURN(const SymbolicShape both, MergeShapes("shift", shift, axes));
  if (both.rank() > 1)
    return errors::InvalidArgument("shift and axis must be scalars or vectors, found ", both);
  return input;
}

StatusOr<SymbolicShape> ReverseSequenceShape(const SymbolicShape& input,
                                             const SymbolicShape& seq_lengths, int64_t seq_dim,
                                             int64_t batch_dim) {
  const int rank = input.has_rank() ? input.rank() : kMaxRank;
  if (seq_dim == batch_dim || std::min(seq_dim, batch_dim) < 0 ||
      std::max(seq_dim, batch_dim) >= rank) {
    return errors::InvalidArgument("seq_dim ", seq_dim, " and batch_dim ", batch_dim,
                                   " must be two axes of shape ", input);
  }
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape batch,
      MergeShapes("seq_lengths", seq_lengths, Dims{input[static_cast<int>(batch_dim)]}));
  if (!input.has_rank()) return input;
  Dims sizes = input.sizes();
  sizes[batch_dim] = batch[0];
  return sizes;
}

}  // namespace graphrun
