// What the system gives this process and its threads.
#ifndef GRAPHRUN_RUNTIME_CORE_MACHINE_H_
#define GRAPHRUN_RUNTIME_CORE_MACHINE_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/core/status.h"

namespace graphrun {

// The bytes of physical memory, or what the process's control groups allow if that is less.
int64_t MachineMemory();

// The cores that the calling thread may run on, or the process's CpuQuota() if that is less.
int MachineCores();

// The cores' worth of time that the process's control groups allow, to the nearest and at least 1.
// `root` stands for "/".
std::optional<int> CpuQuota(const std::string& root = "");

// How long the calling thread has been ready to run without a core. Zero if the system does not
// say.
std::chrono::nanoseconds TimeSpentWaitingForCore();

// RESOURCE_EXHAUSTED once the calling thread's stack is nearly used up. Any recursion whose depth a
// model decides calls this at each level. A thread's first call may take a tenth of a millisecond.
Status CheckStackSpace();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_MACHINE_H_
