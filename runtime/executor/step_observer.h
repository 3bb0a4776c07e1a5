// Lets a profiler, or a check, watch a run.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_

#include "runtime/registry/step_context.h"

namespace graphrun {

struct Plan;

// Called on the thread of the run, around each kernel. The steps of a loop or function come between
// the two calls for the step that runs it. An error ends the run.
class StepObserver {
 public:
  virtual ~StepObserver() = default;

  // Before the steps of a plan, each time that it runs.
  virtual Status EnterPlan(const Plan& /*plan*/) { return OkStatus(); }

  virtual void Begin(StepContext& context) = 0;

  // It is called even if the kernel has failed, whose error then comes first.
  virtual Status End(StepContext& context) = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_STEP_OBSERVER_H_
