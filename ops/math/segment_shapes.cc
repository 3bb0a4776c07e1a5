#include "ops/math/segment_shapes.h"

namespace graphrun {

StatusOr<SymbolicShape> SortedSegmentShape(const SymbolicShape& data,
                                           const SymbolicShape& segment_ids, int64_t segments) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape ids, segment_ids.WithRank("segment_ids", 1));
  TF_ASSIGN_OR_RETURN(const SymbolicShape row, ShapeAfter("data", data, ids));
  return JoinShapes(Dims{segments}, row);
}

StatusOr<SymbolicShape> UnsortedSegmentShape(const SymbolicShape& data,
                                             const SymbolicShape& segment_ids,
                                             const IndexOperand& num_segments) {
  TF_ASSIGN_OR_RETURN(const int64_t segments, ScalarSize("num_segments", num_segments));
  TF_ASSIGN_OR_RETURN(const SymbolicShape row, ShapeAfter("data", data, segment_ids));
  return JoinShapes(Dims{segments}, row);
}

StatusOr<SymbolicShape> SparseSegmentShape(const SymbolicShape& data, const SymbolicShape& indices,
                                           const SymbolicShape& segment_ids, int64_t rows) {
  TF_RETURN_IF_ERROR(ExpectMinRank("data", data, 1));
  TF_RETURN_IF_ERROR(indices.Expect("indices", {kUnknownDim}));
  TF_RETURN_IF_ERROR(segment_ids.Expect("segment_ids", {indices[0]}));
  return JoinShapes(Dims{rows}, WithoutFirst(data, 1));
}

StatusOr<SymbolicShape> TileGradShape(const SymbolicShape& input, const IndexOperand& multiples) {
  TF_RETURN_IF_ERROR(multiples.ExpectVector("multiples", input.rank()));
  if (!input.has_rank()) return input;
  Dims sizes(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t multiple, multiples.SizeAt("multiples", axis, /*minimum=*/1));
    TF_ASSIGN_OR_RETURN(sizes[axis], DivideSize("each size of input", input[axis], multiple));
  }
  return sizes;
}

}  // namespace graphrun
