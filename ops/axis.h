// Axes as graphs write them, where a negative one counts from the end.
#ifndef GRAPHRUN_OPS_AXIS_H_
#define GRAPHRUN_OPS_AXIS_H_

#include <cstdint>

#include "runtime/core/status.h"

namespace graphrun {

// `axis` as an index in [0, rank). INVALID_ARGUMENT unless it is in [-rank, rank).
StatusOr<int> CanonicalAxis(int64_t axis, int rank);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_AXIS_H_
