// The pool and the crew that all sessions of the process share.
#ifndef GRAPHRUN_RUNTIME_CORE_PROCESS_THREADS_H_
#define GRAPHRUN_RUNTIME_CORE_PROCESS_THREADS_H_

#include "absl/functional/function_ref.h"

namespace graphrun {

// Crew::Share, on the present pool. The calling thread then counts as a caller, and keeps to that
// pool, until it calls StopSharingWork.
void ShareWork(int workers, absl::FunctionRef<void(int worker)> work);
void StopSharingWork();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_PROCESS_THREADS_H_
