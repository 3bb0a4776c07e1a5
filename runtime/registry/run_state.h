// What the kernels of one run share, across its loops and function calls.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_RUN_STATE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_RUN_STATE_H_

#include <atomic>

#include "runtime/core/buffer_pool.h"
#include "runtime/registry/resource_store.h"

namespace graphrun {

class Cancellation;
class StepObserver;
struct Slot;

// Memory of the caller's, in which the kernel that fills `slot` is to put its output.
struct Destination {
  const Slot* slot = nullptr;
  Tensor tensor;
};

// Belongs to the thread of the run. Steps that run side by side have one for each lane.
struct RunState {
  BufferPool* buffers = nullptr;
  const Cancellation* cancellation = nullptr;  // May be null.
  StepObserver* observer = nullptr;            // May be null.
  double multiply_adds = 0;  // Convolutions and matrix products count theirs here, for profiles.
  int64_t steps = 0;
  int call_depth = 0;
  const std::atomic<bool>* is_abandoned = nullptr;  // In a lane: whether another has failed.
  absl::Span<Destination> destinations;             // Empty, or one for each fetch.
  ResourceStore resources;                          // These end with the run.
  Tensor index_fault;                               // See index_fault.h.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_RUN_STATE_H_
