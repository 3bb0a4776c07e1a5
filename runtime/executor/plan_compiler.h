// Turns calls, and the loops and functions within them, into plans.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_

#include <memory>

#include "runtime/executor/executor.h"
#include "runtime/passes/passes.h"

namespace graphrun {

class FunctionRunner;

struct PlanOptions {
  bool optimize = true;
  PlacementOptions placement;
  RewriteOptions rewrites;
};

// What a kernel that runs plans is to them.
inline Caller CallerOf(const KernelDef& kernel) {
  return kernel.device == DEVICE_GPU ? Caller::kGpuKernel : Caller::kCpuKernel;
}

// A kernel finds the compiler of its own plan in its environment. Thread-safe.
class PlanCompiler {
 public:
  PlanCompiler(const KernelEnvironment& environment, const FunctionLibrary* functions,
               const PlanOptions& options)
      : environment_(environment), functions_(functions), options_(options) {
    environment_.compiler = this;
  }

  // The compiler for the body of `function`, which is called from a plan of `outer`.
  PlanCompiler(const PlanCompiler& outer, FunctionRunner* function)
      : PlanCompiler(outer.environment_, outer.functions_, outer.options_) {
    function_ = function;
  }

  // The same, but that its plans keep to float32.
  PlanCompiler Exact() const {
    PlanOptions options = options_;
    options.rewrites.precision = Precision::kFloat32;
    return {environment_, functions_, options};
  }

  PlanCompiler(const PlanCompiler&) = delete;
  PlanCompiler& operator=(const PlanCompiler&) = delete;

  // Rewrites, places and schedules. The plan has no kernels yet.
  StatusOr<Plan> LayOut(CallGraph call, Caller caller) const;

  // The same, ready to run. The result must not outlive the compiler.
  StatusOr<std::unique_ptr<Executor>> Compile(CallGraph call, Caller caller) const;

  bool optimizes() const { return options_.optimize; }
  const FunctionLibrary* functions() const { return functions_; }

  // The function whose body this compiles; null outside any.
  FunctionRunner* function() const { return function_; }

 private:
  KernelEnvironment environment_;
  const FunctionLibrary* functions_;
  PlanOptions options_;
  FunctionRunner* function_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLAN_COMPILER_H_
