// Lets a kernel that may loop or wait for long obey its run's timeout.
#ifndef GRAPHRUN_KERNELS_CHECK_CANCELLATION_H_
#define GRAPHRUN_KERNELS_CHECK_CANCELLATION_H_

#include "runtime/core/cancellation.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

// CANCELLED or DEADLINE_EXCEEDED once the run is to stop. It may read the clock, so a tight loop
// passes the number of its `iteration`, and only some of those look.
inline Status CheckCancellation(const OpKernelContext* context, int64_t iteration = 0) {
  constexpr int64_t kIterationsPerLook = 1024;
  const Cancellation* const cancellation = StepOf(context).run()->cancellation;
  if (cancellation == nullptr || iteration % kIterationsPerLook != 0) return OkStatus();
  return cancellation->Check();
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CHECK_CANCELLATION_H_
