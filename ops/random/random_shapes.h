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

inline StatusOr<SymbolicShape> BroadcastAll(const SymbolicShapes& parameters) {
  SymbolicShape common = TensorShape();
  for (const SymbolicShape& shape : parameters) {
    TF_ASSIGN_OR_RETURN(common, BroadcastShapes(common, shape));
  }
  return common;
}

// For a distribution each of whose parameters is one number, or has one for each row.
inline StatusOr<SymbolicShape> RowSamplesShape(const IndexOperand& sizes,
                                               const SymbolicShapes& parameters) {
  TF_RETURN_IF_ERROR(sizes.ExpectVector("shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, sizes.AsShape("shape"));
  TF_RETURN_IF_ERROR(ExpectMinRank("the samples", shape, 1));
  for (const SymbolicShape& parameter : parameters) {
    if (parameter.rank() == 0 || parameter.Expect("a parameter", {1}).ok()) continue;
    TF_RETURN_IF_ERROR(parameter.Expect("a parameter", {shape[0]}));
  }
  return shape;
}

inline StatusOr<SymbolicShape> TrueClassesShape(const SymbolicShape& classes, int64_t num_true) {
  if (num_true < 0) return errors::InvalidArgument("num_true must not be negative: ", num_true);
  return MergeShapes("true_classes", classes, Dims{kUnknownDim, num_true});
}

// Each operand is one for all indices, or has one for each. A seed is three numbers.
inline StatusOr<SymbolicShape> ShuffledIndicesShape(const SymbolicShape& index,
                                                    const SymbolicShape& seed,
                                                    const SymbolicShape& max_index) {
  TF_RETURN_IF_ERROR(ExpectMinRank("seed", seed, 1));
  TF_RETURN_IF_ERROR(seed.Expect("seed", seed.rank() == 1 ? Dims{3} : Dims{kUnknownDim, 3}));
  SymbolicShape shape = TensorShape();
  bool has_rank = true;
  for (const SymbolicShape& operand : {index, WithoutLast(seed, 1), max_index}) {
    has_rank &= operand.has_rank();
    if (operand.rank() < 1) continue;
    TF_ASSIGN_OR_RETURN(shape, MergeShapes("each of index, max_index and the seeds", operand,
                                           shape.rank() == 1 ? shape : SymbolicShape::OfRank(1)));
  }
  return has_rank || shape.rank() == 1 ? shape : SymbolicShape();
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_RANDOM_RANDOM_SHAPES_H_
