#include "ops/array/concat_shapes.h"

#include "ops/axis.h"

namespace graphrun {
namespace {

constexpr int kNoAxis = -1;

// The axis of `shape` that `axis` names, or kNoAxis if that is not known.
StatusOr<int> ResolveAxis(const IndexOperand& axis, const SymbolicShape& shape) {
  if (shape.has_rank() && axis.is_known(0)) return CanonicalAxis(axis[0], shape.rank());
  return shape.rank() == 1 ? 0 : kNoAxis;
}

// The first of the shapes whose rank is known, if there is one.
SymbolicShape FirstWithRank(int count, ShapeAtIndex values) {
  SymbolicShape shape;
  for (int i = 0; i < count && !shape.has_rank(); ++i) shape = values(i);
  return shape;
}

// Adds up the sizes along `summed_axis`, and requires all others to agree with those of `first`.
StatusOr<Dims> JoinSizes(const SymbolicShape& first, int count, ShapeAtIndex values,
                         int summed_axis) {
  Dims sizes = first.sizes();
  if (summed_axis != kNoAxis) sizes[summed_axis] = 0;
  for (int i = 0; i < count; ++i) {
    const SymbolicShape shape = values(i);
    bool agrees = !shape.has_rank() || shape.rank() == first.rank();
    for (int axis = 0; agrees && axis < first.rank(); ++axis) {
      if (axis == summed_axis) {
        TF_ASSIGN_OR_RETURN(sizes[axis], AddSizes(sizes[axis], shape[axis]));
      } else {
        agrees = MergeSize(shape[axis], &sizes[axis]);
      }
    }
    if (!agrees) {
      return errors::InvalidArgument(
          "shapes must be equal", summed_axis == kNoAxis ? "" : StrCat(" off axis ", summed_axis),
          ", found ", first, " and, for value ", i, ", ", shape);
    }
  }
  return sizes;
}

// What the -1 among the `count` `sizes` of parts of `total` stands for, if that is known.
StatusOr<int64_t> RemainingSize(int64_t total, int count, const IndexOperand& sizes) {
  int64_t sum = 0;
  int wildcards = 0;
  for (int i = 0; i < count; ++i) {
    TF_ASSIGN_OR_RETURN(const int64_t size, sizes.SizeAt("size_splits", i, /*minimum=*/-1));
    if (sizes.is_known(i) && size == -1) {
      ++wildcards;
    } else {
      TF_ASSIGN_OR_RETURN(sum, AddSizes(sum, size));
    }
  }
  if (wildcards > 1) return errors::InvalidArgument("only one size may be -1, found ", sizes);
  if (!IsKnownSize(total) || !IsKnownSize(sum)) return ExcessOfSize(total, sum);
  if (wildcards == 0 ? sum == total : sum <= total) return total - sum;
  return errors::InvalidArgument("size_splits must add up to ", total, ", found ", sizes);
}

}  // namespace

StatusOr<SymbolicShape> PackShape(int count, ShapeAtIndex values, int64_t axis) {
  const SymbolicShape first = FirstWithRank(count, values);
  if (!first.has_rank()) return first;
  TF_ASSIGN_OR_RETURN(const int position, CanonicalAxis(axis, first.rank() + 1));
  TF_ASSIGN_OR_RETURN(Dims sizes, JoinSizes(first, count, values, kNoAxis));
  sizes.insert(sizes.begin() + position, count);
  return sizes;
}

StatusOr<SymbolicShape> ConcatShape(int count, ShapeAtIndex values, const IndexOperand& axis) {
  TF_RETURN_IF_ERROR(ExpectLenientScalar("the axis", axis.shape()));
  const SymbolicShape first = FirstWithRank(count, values);
  if (first.rank() == 0) return errors::InvalidArgument("cannot concatenate scalars; use Pack");
  TF_ASSIGN_OR_RETURN(const int position, ResolveAxis(axis, first));
  if (position == kNoAxis) return SymbolicShape::OfRank(first.rank());
  return JoinSizes(first, count, values, position);
}

StatusOr<SymbolicShape> UnpackShape(const SymbolicShape& input, int count, int64_t axis) {
  if (!input.has_rank()) return input;
  TF_ASSIGN_OR_RETURN(const int position, CanonicalAxis(axis, input.rank()));
  Dims sizes = input.sizes();
  if (!MergeSize(count, &sizes[position])) {
    return errors::InvalidArgument("axis ", axis, " must have size ", count, ", found shape ",
                                   input);
  }
  sizes.erase(sizes.begin() + position);
  return sizes;
}

StatusOr<SymbolicShape> SplitShape(const SymbolicShape& input, int count,
                                   const IndexOperand& axis) {
  TF_RETURN_IF_ERROR(axis.ExpectScalar("split_dim"));
  TF_ASSIGN_OR_RETURN(const int position, ResolveAxis(axis, input));
  if (position == kNoAxis) return SymbolicShape::OfRank(input.rank());
  Dims sizes = input.sizes();
  TF_ASSIGN_OR_RETURN(sizes[position], DivideSize("the size to split", sizes[position], count));
  return sizes;
}

Status ForEachSplitVShape(const SymbolicShape& input, int count, const IndexOperand& sizes,
                          const IndexOperand& axis,
                          absl::FunctionRef<Status(int, const SymbolicShape&)> emit) {
  TF_RETURN_IF_ERROR(axis.ExpectOneElement("split_dim"));
  TF_RETURN_IF_ERROR(sizes.ExpectVector("size_splits", count));
  TF_ASSIGN_OR_RETURN(const int position, ResolveAxis(axis, input));
  if (position == kNoAxis) {
    for (int i = 0; i < count; ++i) {
      TF_RETURN_IF_ERROR(emit(i, SymbolicShape::OfRank(input.rank())));
    }
    return OkStatus();
  }
  TF_ASSIGN_OR_RETURN(const int64_t rest, RemainingSize(input[position], count, sizes));
  Dims part = input.sizes();
  for (int i = 0; i < count; ++i) {
    part[position] = sizes.is_known(i) && sizes[i] == -1 ? rest : sizes[i];
    TF_RETURN_IF_ERROR(emit(i, part));
  }
  return OkStatus();
}

}  // namespace graphrun
