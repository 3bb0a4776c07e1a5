// The shape arithmetic of ops that fold groups of rows.
#ifndef GRAPHRUN_OPS_MATH_SEGMENT_SHAPES_H_
#define GRAPHRUN_OPS_MATH_SEGMENT_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// `segments` rows like those of `data`, each of which has an id.
StatusOr<SymbolicShape> SortedSegmentShape(const SymbolicShape& data,
                                           const SymbolicShape& segment_ids, int64_t segments);
StatusOr<SymbolicShape> UnsortedSegmentShape(const SymbolicShape& data,
                                             const SymbolicShape& segment_ids,
                                             const IndexOperand& num_segments);

// `rows` rows like those of `data`. For the SparseSegment ops and their gradients.
StatusOr<SymbolicShape> SparseSegmentShape(const SymbolicShape& data, const SymbolicShape& indices,
                                           const SymbolicShape& segment_ids, int64_t rows);

StatusOr<SymbolicShape> TileGradShape(const SymbolicShape& input, const IndexOperand& multiples);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_MATH_SEGMENT_SHAPES_H_
