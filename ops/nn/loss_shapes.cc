#include "ops/nn/loss_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {

StatusOr<SymbolicShape> CrossEntropyShape(const SymbolicShape& logits,
                                          const SymbolicShape& labels) {
  const auto ranked = [](const SymbolicShape& shape) {
    return shape.has_rank() ? shape : SymbolicShape::OfRank(2);
  };
  TF_ASSIGN_OR_RETURN(SymbolicShape shape, BroadcastShapes(ranked(logits), ranked(labels)));
  if (shape.rank() == 2) return shape;
  return errors::InvalidArgument("logits ", logits, " and labels ", labels,
                                 " must broadcast to a matrix");
}

StatusOr<SymbolicShape> SparseCrossEntropyShape(const SymbolicShape& logits,
                                                const SymbolicShape& labels) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix, logits.WithRank("logits", 2));
  TF_RETURN_IF_ERROR(labels.Expect("labels", {matrix[0]}));
  if (matrix[1] == 0) return errors::InvalidArgument("logits ", logits, " have no classes");
  return SymbolicShape(Dims{IsKnownSize(labels[0]) ? labels[0] : matrix[0], matrix[1]});
}

StatusOr<SymbolicShape> CtcLossShape(const SymbolicShape& logits,
                                     const SymbolicShape& label_indices,
                                     const SymbolicShape& label_values,
                                     const SymbolicShape& lengths) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape inputs, logits.WithRank("inputs", 3));
  TF_RETURN_IF_ERROR(label_values.Expect("labels_values", {kUnknownDim}));
  TF_RETURN_IF_ERROR(label_indices.Expect("labels_indices", {label_values[0], 2}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch,
                      MergeShapes("sequence_length", lengths, Dims{inputs[1]}));
  return SymbolicShape(Dims{inputs[0], batch[0], inputs[2]});
}

}  // namespace graphrun
