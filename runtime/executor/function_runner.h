// Runs a function from within a kernel.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_FUNCTION_RUNNER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_FUNCTION_RUNNER_H_

#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/executor/plan_compiler.h"

namespace graphrun {

// The body is compiled when it first runs, so a branch that is never taken costs nothing and cannot
// fail. Each place of call has its own plan, whose nodes are named after that place, and with that
// its own random streams; only a recursive call shares that of its caller. Thread-safe.
class FunctionRunner {
 public:
  // For the function number `index` of the kernel under construction.
  static StatusOr<std::unique_ptr<FunctionRunner>> Create(const OpKernelConstruction& context,
                                                          const NameAttrList& function, int index,
                                                          DataTypeSlice argument_types);

  // For a function that has its `body` and no place of call. It takes and returns what that does.
  FunctionRunner(const NameAttrList& function, const PlanCompiler& compiler);

  // Checked against the body when that is compiled. Without it, the body must return one value of
  // any type.
  void ExpectResults(const DataTypeVector& types) { result_types_ = types; }

  // See Executor::RunNested. Errors name the node at fault.
  Status Run(absl::Span<Slot> arguments, Executor::Feeds feeds, RunState* run,
             absl::Span<Slot> results);

 private:
  FunctionRunner(const OpKernelConstruction& context, const NameAttrList& function, int index,
                 DataTypeSlice argument_types);

  StatusOr<Executor*> Compile();
  Status CountNodes(int count);

  NodeInfoPtr caller_;
  Caller caller_kind_;
  NameAttrList function_;
  std::string scope_;
  DataTypeVector argument_types_;
  std::optional<DataTypeVector> result_types_;
  FunctionRunner* outer_;  // The function that the caller is in, if any.
  PlanCompiler compiler_;

  std::atomic<int64_t> expanded_nodes_ = 0;  // In the outermost: of all plans within it.

  std::mutex mutex_;
  std::shared_ptr<const CallGraph> body_;
  std::unique_ptr<Executor> own_executor_;
  std::atomic<Executor*> executor_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_FUNCTION_RUNNER_H_
