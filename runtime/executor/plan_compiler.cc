#include "runtime/executor/plan_compiler.h"

#include "runtime/executor/forks.h"
#include "runtime/executor/replayer.h"
#include "runtime/passes/passes.h"

namespace graphrun {

StatusOr<Plan> PlanCompiler::LayOut(CallGraph call, Caller caller) const {
  std::vector<std::string> fetch_names;
  for (const Output fetch : call.results->inputs()) {
    fetch_names.push_back(FeedIndex(*fetch.node) >= 0 ? fetch.node->name() : fetch.name());
  }
  TF_RETURN_IF_ERROR(options_.optimize ? Optimize(&call, environment_.weights, options_.rewrites)
                                       : ExtractLoops(&call));
  TF_RETURN_IF_ERROR(ExpandFusionsForGpu(&call, options_.placement, caller));
  TF_ASSIGN_OR_RETURN(Placement placement, PlaceNodes(call, options_.placement, caller));
  Plan plan = LayOutPlan(call, std::move(placement));
  if (caller == Caller::kUser) MarkResultSteps(&plan);
  plan.fetch_names = std::move(fetch_names);
  return plan;
}

StatusOr<std::unique_ptr<Executor>> PlanCompiler::Compile(CallGraph call, Caller caller) const {
  TF_ASSIGN_OR_RETURN(Plan plan, LayOut(std::move(call), caller));
  if (options_.optimize) (environment_.gpu == nullptr ? FindForks : FindGpuSpans)(&plan);
  TF_RETURN_IF_ERROR(InstantiatePlan(environment_, &plan));
  return std::make_unique<Executor>(std::move(plan));
}

}  // namespace graphrun
