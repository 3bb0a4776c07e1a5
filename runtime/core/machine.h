// What the system gives this process and its threads.
#ifndef GRAPHRUN_RUNTIME_CORE_MACHINE_H_
#define GRAPHRUN_RUNTIME_CORE_MACHINE_H_

#include <cstdint>

#include "runtime/core/status.h"

namespace graphrun {

// The bytes of physical memory, or what the process's control groups allow if that is less.
int64_t MachineMemory();

// RESOURCE_EXHAUSTED once the calling thread's stack is nearly used up. Any recursion whose depth a
// model decides calls this at each level. A thread's first call may take a tenth of a millisecond.
Status CheckStackSpace();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_MACHINE_H_
