// Turns calls, and the loops and functions within them, into plans.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_

#include <memory>

#include "runtime/executor/executor.h"

namespace graphrun {

class FunctionRunner;

// A kernel finds the compiler of its own plan in its environment. Thread-safe.
class PlanCompiler {
 public:
  PlanCompiler(const KernelEnvironment& environment, const FunctionLibrary* functions,
               bool optimize)
      : environment_(environment), functions_(functions), optimize_(optimize) {
    environment_.compiler = this;
  }

  // The compiler for the body of `function`, which is called from a plan of `outer`.
  PlanCompiler(const PlanCompiler& outer, FunctionRunner* function)
      : PlanCompiler(outer.environment_, outer.functions_, outer.optimize_) {
    function_ = function;
  }

  PlanCompiler(const PlanCompiler&) = delete;
  PlanCompiler& operator=(const PlanCompiler&) = delete;

  // Rewrites, places and schedules. The result must not outlive the compiler.
  StatusOr<std::unique_ptr<Executor>> Compile(CallGraph call) const;

  const FunctionLibrary* functions() const { return functions_; }

  // The function whose body this compiles; null outside any.
  FunctionRunner* function() const { return function_; }

 private:
  KernelEnvironment environment_;
  const FunctionLibrary* functions_;
  bool optimize_;
  FunctionRunner* function_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_
