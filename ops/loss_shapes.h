// The shape arithmetic of the cross entropies. Each gives that of the gradient: [batch, classes].
#ifndef GRAPHRUN_OPS_LOSS_SHAPES_H_
#define GRAPHRUN_OPS_LOSS_SHAPES_H_

#include "ops/symbolic_shape.h"

namespace graphrun {

// The logits and the probabilities broadcast.
StatusOr<SymbolicShape> CrossEntropyShape(const SymbolicShape& logits, const SymbolicShape& labels);

// There is a label for each row.
StatusOr<SymbolicShape> SparseCrossEntropyShape(const SymbolicShape& logits,
                                                const SymbolicShape& labels);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_LOSS_SHAPES_H_
