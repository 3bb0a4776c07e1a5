// How a GPU kernel reports an index that is out of range, without making the host wait for it.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_INDEX_FAULT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_INDEX_FAULT_H_

#include <cstdint>

#include "runtime/registry/op_kernel.h"
#include "runtime/registry/run_state.h"

namespace graphrun {

// In GPU memory, one for each run. The first thread to set `is_raised` fills in the rest.
struct IndexFault {
  int is_raised;
  const NodeInfo* node;
  int64_t index;
  int64_t limit;
};

// The record of the run, for a kernel that is about to launch code that may raise it.
StatusOr<IndexFault*> ArmIndexFault(OpKernelContext* context);

// Fails, naming the node, if the record has been raised. It waits for the GPU only if the record
// has been armed since the last check. Call it before the host uses anything that the GPU computed.
Status CheckIndexFault(RunState* run);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_INDEX_FAULT_H_
