// XLA's gather and scatter, which move windows of an operand to and from a batch of indices.
#ifndef GRAPHRUN_OPS_XLA_INDEXING_H_
#define GRAPHRUN_OPS_XLA_INDEXING_H_

#include "ops/xla/computation.h"

namespace graphrun::hlo {

// A gather's dimension numbers, which a scatter has under other names.
struct IndexingAxes {
  Dims window;            // Of the result or the updates. Their other axes are the indices' batch.
  Dims collapsed;         // Of the operand: the window is one element thick, and lacks the axis.
  Dims operand_batching;  // Collapsed too. The index is the position along `indices_batching`.
  Dims indices_batching;
  Dims indexed;                // The axis of the operand for each component of an index.
  int64_t component_axis = 0;  // Of the indices. Past their last, each has one component.
};

// A window that would stick out is moved back within the operand. It has a size for each axis.
Value Gather(Value operand, Value indices, const IndexingAxes& axes, const Sizes& window);

// Elements that fall outside the inputs are dropped.
Values Scatter(const Values& inputs, Value indices, const Values& updates, const IndexingAxes& axes,
               const Computation& body);

// Combines row i of the updates into row `rows[i]` of the inputs, where `is_kept[i]`.
Values ScatterRows(const Values& inputs, Value rows, Value is_kept, const Values& updates,
                   const Computation& body);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_INDEXING_H_
