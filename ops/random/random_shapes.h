// The shape arithmetic of the random ops.
#ifndef GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_
#define GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

inline StatusOr<SymbolicShape> RandomOutputShape(const IndexOperand& sizes) {
  TF_RETURN_IF_ERROR(sizes.ExpectLenientVector("shape"));
  return sizes.AsShape("shape");
}

inline Status CheckRandomBounds(const SymbolicShape& minval, const SymbolicShape& maxval) {
  TF_RETURN_IF_ERROR(minval.Expect("minval", {}));
  return maxval.Expect("maxval", {});
}

// For a distribution that has a tensor of `parameters`. A stateful op draws `sizes` samples for
// each of them, while the `sizes` of a stateless one end with their shape.
inline StatusOr<SymbolicShape> SamplesShape(const IndexOperand& sizes,
                                            const SymbolicShape& parameters, bool is_stateful) {
  TF_RETURN_IF_ERROR(sizes.ExpectVector("shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, sizes.AsShape("shape"));
  if (is_stateful) return JoinShapes(shape, parameters);
  if (!shape.has_rank() || !parameters.has_rank()) return shape;
  const int extra = shape.rank() - parameters.rank();
  if (extra >= 0 && WithoutFirst(shape, extra).Expect("shape", parameters.sizes()).ok())
    return shape;
  return errors::InvalidArgument("shape ", shape, " must end with that of the parameters, ",
                                 parameters);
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
