#include "ops/array/dynamic_stitch_shapes.h"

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

}  // namespace graphrun
