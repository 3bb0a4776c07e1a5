#include "runtime/executor/plan_compiler.h"

#include "runtime/passes/passes.h"

namespace graphrun {

StatusOr<std::unique_ptr<Executor>> PlanCompiler::Compile(CallGraph call) const {
  std::vector<std::string> fetch_names;
  for (const Output fetch : call.results->inputs()) {
    fetch_names.push_back(FeedIndex(*fetch.node) >= 0 ? fetch.node->name() : fetch.name());
  }
  TF_RETURN_IF_ERROR(optimize_ ? Optimize(&call, environment_.weights) : ExtractLoops(&call));
  TF_ASSIGN_OR_RETURN(const Placement placement, PlaceNodes(call));
  TF_ASSIGN_OR_RETURN(Plan plan,
                      CompilePlan(call, placement, std::move(fetch_names), environment_));
  return std::make_unique<Executor>(std::move(plan));
}

}  // namespace graphrun
