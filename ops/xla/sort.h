// XLA's sorting, which is always stable here.
#ifndef GRAPHRUN_OPS_XLA_SORT_H_
#define GRAPHRUN_OPS_XLA_SORT_H_

#include "ops/xla/computation.h"

namespace graphrun::hlo {

// `is_before` takes an element of each input and then of the next: a0, b0, a1, b1, ...
Values Sort(const Values& inputs, int64_t axis, const Computation& is_before);

// By the first input, in its total order.
Values SortAscending(const Values& inputs, int64_t axis);

// The `count` largest along the last axis in the total order, and their int32 indices.
Values TopK(Value x, const Size& count);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_SORT_H_
