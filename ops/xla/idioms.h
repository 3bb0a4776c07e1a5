// StableHLO has no softmax and no error function, so JAX spells them out. These find them again.
// Each gives none unless its operands are that spelling.
#ifndef GRAPHRUN_OPS_XLA_IDIOMS_H_
#define GRAPHRUN_OPS_XLA_IDIOMS_H_

#include "ops/xla/sizes.h"

namespace graphrun::hlo {

// exp(x - max(x)) / sum(exp(x - max(x))), along the last axis.
Value AsSoftmax(Value numerator, Value denominator);

// `chosen` is a SelectV2, which may be the last step of erfc(x) for floats.
Value AsErfc(Value chosen);

// A reduction of `rank` axes, with those that it reduced put back as axes of size 1. `axes` are the
// others.
Value AsKeptReduction(Value reduced, DimsView axes, int rank);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_IDIOMS_H_
