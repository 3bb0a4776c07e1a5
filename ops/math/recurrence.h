// Linear recurrences along axis 1 of three, for the gradients of products. Nothing is divided, so
// they hold at zeros, and so do their own gradients.
#ifndef GRAPHRUN_OPS_MATH_RECURRENCE_H_
#define GRAPHRUN_OPS_MATH_RECURRENCE_H_

#include "runtime/graph/builder.h"

namespace graphrun::build {

// x[:, i + distance, :] at i, and zeros beyond the end.
Value Ahead(Value x, Value distance);

// Solves s[i] = terms[i] + factors[i] s[i + 1].
Value SolveBackwards(Value terms, Value factors);

}  // namespace graphrun::build

#endif  // GRAPHRUN_OPS_MATH_RECURRENCE_H_
