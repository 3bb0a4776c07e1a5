// XLA's reduction with any body.
#ifndef GRAPHRUN_OPS_XLA_REDUCE_H_
#define GRAPHRUN_OPS_XLA_REDUCE_H_

#include "ops/xla/computation.h"

namespace graphrun::hlo {

// `inputs` in the dtypes that the body takes, which may be wider. It takes two of each.
Values Promoted(const Values& inputs, const Computation& body);

// Combines each of `initial`, a scalar, with the results, unless that would change nothing.
Values WithInitialValues(const Values& results, const Values& initial, const Computation& body);

// Whether the scalar is known to change nothing that it is combined with.
bool IsNeutral(Value scalar, Computation::Kind kind);

Values Reduce(const Values& inputs, const Values& initial, DimsView axes, const Computation& body);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_REDUCE_H_
