// Finds the steps of a plan that can run side by side, such as the two directions of an LSTM, the
// branches of a NASNet cell, or the lookups of a ranker's features.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_FORKS_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_FORKS_H_

#include "runtime/executor/plan.h"

namespace graphrun {

// Sets Plan::forks, for a plan that is all on the CPU. The order of the steps stays, and in that
// order each value lives as long as it did.
void FindForks(Plan* plan);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_FORKS_H_
