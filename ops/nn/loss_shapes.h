// The shape arithmetic of the losses. Each gives that of the gradient, which is that of the logits.
#ifndef GRAPHRUN_OPS_NN_LOSS_SHAPES_H_
#define GRAPHRUN_OPS_NN_LOSS_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

// The logits and the probabilities broadcast.
StatusOr<SymbolicShape> CrossEntropyShape(const SymbolicShape& logits, const SymbolicShape& labels);

// There is a label for each row.
StatusOr<SymbolicShape> SparseCrossEntropyShape(const SymbolicShape& logits,
                                                const SymbolicShape& labels);

// The logits are [time, batch, classes], and the labels a sparse matrix with a row for each member.
StatusOr<SymbolicShape> CtcLossShape(const SymbolicShape& logits,
                                     const SymbolicShape& label_indices,
                                     const SymbolicShape& label_values,
                                     const SymbolicShape& lengths);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_LOSS_SHAPES_H_
