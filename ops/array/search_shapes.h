// The shape arithmetic of ops that find or count values.
#ifndef GRAPHRUN_OPS_ARRAY_SEARCH_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_SEARCH_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// The axis along which UniqueV2 compares slices, or kUnknownDim. No axis at all asks for a vector.
StatusOr<int> UniqueAxis(const SymbolicShape& x, const IndexOperand& axis);

// For UpperBound and LowerBound.
StatusOr<SymbolicShape> BoundShape(const SymbolicShape& sorted_inputs, const SymbolicShape& values);

// For one feature of BoostedTreesBucketize.
StatusOr<SymbolicShape> FeatureBucketsShape(const SymbolicShape& values,
                                            const SymbolicShape& boundaries);

StatusOr<SymbolicShape> BincountShape(const IndexOperand& size);
StatusOr<SymbolicShape> DenseBincountShape(const SymbolicShape& input, const IndexOperand& size);

// The shape of both outputs.
StatusOr<SymbolicShape> NearestNeighborsShape(const SymbolicShape& points,
                                              const SymbolicShape& centers, const IndexOperand& k);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_SEARCH_SHAPES_H_
