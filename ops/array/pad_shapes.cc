#include "ops/array/pad_shapes.h"

namespace graphrun {

StatusOr<int64_t> PaddedSize(int64_t size, const IndexOperand& paddings, int row) {
  for (const int index : {2 * row, 2 * row + 1}) {
    TF_ASSIGN_OR_RETURN(const int64_t amount, paddings.SizeAt("paddings", index));
    TF_ASSIGN_OR_RETURN(size, AddSizes(size, amount));
  }
  return size;
}

StatusOr<SymbolicShape> PadShape(const SymbolicShape& input, const IndexOperand& paddings) {
  TF_RETURN_IF_ERROR(paddings.shape().Expect("paddings", {input.rank(), 2}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape inner, input.WithRank("input", paddings.shape()[0]));
  if (!inner.has_rank()) return inner;
  Dims sizes = inner.sizes();
  for (int axis = 0; axis < inner.rank(); ++axis) {
    TF_ASSIGN_OR_RETURN(sizes[axis], PaddedSize(sizes[axis], paddings, axis));
  }
  return sizes;
}

StatusOr<SymbolicShape> PadV2Shape(const SymbolicShape& input, const IndexOperand& paddings,
                                   const SymbolicShape& constant_values) {
  TF_RETURN_IF_ERROR(constant_values.Expect("constant_values", {}));
  return PadShape(input, paddings);
}

int MirrorPadGap(const AttrMap& attrs) { return attrs.at("mode").s() == "REFLECT" ? 1 : 0; }

StatusOr<SymbolicShape> MirrorPadShape(const SymbolicShape& input, const IndexOperand& paddings,
                                       int gap) {
  TF_ASSIGN_OR_RETURN(SymbolicShape output, PadShape(input, paddings));
  for (int i = 0; i < 2 * input.rank(); ++i) {
    const int64_t size = input[i / 2];
    if (!IsKnownSize(size) || !paddings.is_known(i) || paddings[i] <= size - gap) continue;
    return errors::InvalidArgument("paddings must be ", gap == 0 ? "at most" : "less than",
                                   " the sizes ", input, ", found ", paddings);
  }
  return output;
}

StatusOr<SymbolicShape> MirrorPadGradShape(const SymbolicShape& padded,
                                           const IndexOperand& paddings, int gap) {
  TF_RETURN_IF_ERROR(paddings.shape().Expect("paddings", {padded.rank(), 2}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape outer, padded.WithRank("input", paddings.shape()[0]));
  if (!outer.has_rank()) return outer;
  Dims sizes = outer.sizes();
  for (int axis = 0; axis < outer.rank(); ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t added, PaddedSize(0, paddings, axis));
    if (!IsKnownSize(added) || !IsKnownSize(sizes[axis])) {
      if (added != 0) sizes[axis] = kUnknownDim;
    } else if ((sizes[axis] -= added) < 0) {
      return errors::InvalidArgument("paddings ", paddings, " exceed the sizes ", padded);
    }
  }
  TF_RETURN_IF_ERROR(MirrorPadShape(sizes, paddings, gap).status());
  return sizes;
}

StatusOr<SymbolicShape> TileShape(const SymbolicShape& input, const IndexOperand& multiples) {
  TF_RETURN_IF_ERROR(multiples.ExpectVector("multiples", input.rank()));
  TF_ASSIGN_OR_RETURN(const SymbolicShape tile, input.WithRank("input", multiples.count()));
  if (!tile.has_rank()) return tile;
  Dims sizes = tile.sizes();
  for (int axis = 0; axis < tile.rank(); ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t multiple, multiples.SizeAt("multiples", axis));
    TF_ASSIGN_OR_RETURN(sizes[axis], MultiplySizes(sizes[axis], multiple));
  }
  return sizes;
}

StatusOr<SymbolicShape> BroadcastToShape(const SymbolicShape& input, const IndexOperand& shape) {
  TF_RETURN_IF_ERROR(shape.ExpectVector("shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape target, shape.AsShape("shape"));
  if (!input.has_rank() || !target.has_rank()) return target;
  Dims sizes = target.sizes();
  const int new_axes = target.rank() - input.rank();
  bool fits = new_axes >= 0;
  for (int axis = 0; fits && axis < input.rank(); ++axis) {
    const bool may_stretch = input[axis] == 1 || !IsKnownSize(input[axis]);
    fits = may_stretch || MergeSize(input[axis], &sizes[new_axes + axis]);
  }
  if (!fits) return errors::InvalidArgument("cannot broadcast shape ", input, " to ", target);
  return sizes;
}

StatusOr<SymbolicShape> FillShape(const IndexOperand& dims, const SymbolicShape& value) {
  TF_RETURN_IF_ERROR(dims.ExpectLenientVector("dims"));
  TF_RETURN_IF_ERROR(ExpectLenientScalar("value", value));
  return dims.AsShape("dims");
}

}  // namespace graphrun
