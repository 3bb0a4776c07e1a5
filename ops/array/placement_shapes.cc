#include "ops/array/placement_shapes.h"

namespace graphrun {

namespace {

// One more than the highest of all `indices`.
StatusOr<int64_t> StitchedRows(absl::Span<const IndexOperand> indices) {
  int64_t rows = 0;
  for (const IndexOperand& list : indices) {
    const int64_t count = list.count();
    if (!IsKnownSize(count)) return kUnknownDim;
    for (int64_t i = 0; i < count; ++i) {
      if (!list.is_known(i)) return kUnknownDim;
      if (list[i] < 0)
        return errors::InvalidArgument("indices must not be negative, found ", list[i]);
      TF_ASSIGN_OR_RETURN(const int64_t end, AddSizes(list[i], 1));
      rows = std::max(rows, end);
    }
  }
  return rows;
}

}  // namespace

StatusOr<SymbolicShape> OneHotShape(const SymbolicShape& indices, const IndexOperand& depth,
                                    const SymbolicShape& on_value, const SymbolicShape& off_value,
                                    int64_t axis) {
  TF_RETURN_IF_ERROR(on_value.Expect("on_value", {}));
  TF_RETURN_IF_ERROR(off_value.Expect("off_value", {}));
  TF_ASSIGN_OR_RETURN(const int64_t size, ScalarSize("depth", depth));
  if (!indices.has_rank()) return SymbolicShape();
  if (axis < -1 || axis > indices.rank()) {
    return errors::InvalidArgument("axis must be -1 or in [0, ", indices.rank(), "], found ", axis);
  }
  Dims sizes = indices.sizes();
  sizes.insert(axis == -1 ? sizes.end() : sizes.begin() + axis, size);
  return sizes;
}

StatusOr<SymbolicShape> DynamicStitchShape(absl::Span<const IndexOperand> indices,
                                           ShapeAtIndex data) {
  SymbolicShape row;
  for (int i = 0; i < std::ssize(indices); ++i) {
    TF_ASSIGN_OR_RETURN(const SymbolicShape own_row,
                        ShapeAfter("data", data(i), indices[i].shape()));
    TF_ASSIGN_OR_RETURN(row, MergeShapes("each row of data", own_row, row));
  }
  TF_ASSIGN_OR_RETURN(const int64_t rows, StitchedRows(indices));
  return JoinShapes(Dims{rows}, row);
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
