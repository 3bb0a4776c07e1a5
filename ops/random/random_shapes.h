// The shape arithmetic of the random ops.
#ifndef GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_
#define GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

inline StatusOr<SymbolicShape> RandomOutputShape(const IndexOperand& sizes) {
  TF_RETURN_IF_ERROR(sizes.ExpectLenientVector("shape"));
  return sizes.AsShape("shape");
}

inline Status CheckRandomBounds(const SymbolicShape& minval, const SymbolicShape& maxval) {
  TF_RETURN_IF_ERROR(minval.Expect("minval", {}));
  return maxval.Expect("maxval", {});
}

inline StatusOr<SymbolicShape> MultinomialShape(const SymbolicShape& logits,
                                                const IndexOperand& samples) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix, logits.WithRank("logits", 2));
  if (matrix[1] == 0) return errors::InvalidArgument("logits ", logits, " have no classes");
  TF_RETURN_IF_ERROR(samples.ExpectScalar("num_samples"));
  TF_ASSIGN_OR_RETURN(const int64_t count, samples.SizeAt("num_samples", 0));
  return SymbolicShape(Dims{matrix[0], count});
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_
