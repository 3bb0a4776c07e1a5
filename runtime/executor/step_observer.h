// Lets a profiler watch a run.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_

#include "runtime/registry/step_context.h"

namespace graphrun {

// Called on the thread of the run, around each kernel. The steps of a loop or function come between
// the two calls for the step that runs it.
class StepObserver {
 public:
  virtual ~StepObserver() = default;

  virtual void Begin(StepContext& context) = 0;
  virtual void End(StepContext& context) = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_
