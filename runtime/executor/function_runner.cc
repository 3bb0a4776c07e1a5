#include "runtime/executor/function_runner.h"

#include "runtime/core/limit_errors.h"
#include "runtime/core/machine.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// Any stack holds this many calls, so usual models are spared finding out its size.
constexpr int kUncheckedCallDepth = 8;

}  // namespace

StatusOr<std::unique_ptr<FunctionRunner>> FunctionRunner::Create(
    const OpKernelConstruction& context, const NameAttrList& function, int index,
    DataTypeSlice argument_types) {
  if (EnvironmentOf(&context).compiler == nullptr) {
    return errors::FailedPrecondition("a function can only run within a session");
  }
  return std::unique_ptr<FunctionRunner>(
      new FunctionRunner(context, function, index, argument_types));
}

FunctionRunner::FunctionRunner(const OpKernelConstruction& context, const NameAttrList& function,
                               int index, DataTypeSlice argument_types)
    : caller_(context.node()),
      caller_kind_(CallerOf(*context.kernel_def())),
      function_(function),
      scope_(ScopeOfFunction(*caller_, index)),
      argument_types_(argument_types.begin(), argument_types.end()),
      outer_(EnvironmentOf(&context).compiler->function()),
      compiler_(*EnvironmentOf(&context).compiler, this) {}

FunctionRunner::FunctionRunner(const NameAttrList& function, const PlanCompiler& compiler)
    : caller_(MakeInternalNodeInfo(function.name, "PartitionedCall", {}, {}, {})),
      caller_kind_(Caller::kCpuKernel),
      function_(function),
      scope_(function.name),
      argument_types_(function.body->feed_types),
      result_types_(function.body->result_types()),
      outer_(nullptr),
      compiler_(compiler, this) {}

StatusOr<Executor*> FunctionRunner::Compile() {
  const std::lock_guard lock(mutex_);
  if (executor_ != nullptr) return executor_.load();
  TF_ASSIGN_OR_RETURN(body_, BodyOf(function_, compiler_.functions()));
  const DataTypeVector& returned = body_->result_types();
  const DataTypeVector one_value = {returned.empty() ? DT_BOOL : returned.front()};
  TF_RETURN_IF_ERROR(
      CheckSignature(function_.name, *body_, argument_types_, result_types_.value_or(one_value)));

  // The callers are running, so they have their executors.
  for (const FunctionRunner* caller = outer_; caller != nullptr; caller = caller->outer_) {
    if (caller->body_ != body_ || caller->caller_kind_ != caller_kind_) continue;
    return executor_ = caller->executor_.load();
  }
  TF_RETURN_IF_ERROR(CountNodes(body_->graph.num_nodes()));
  TF_ASSIGN_OR_RETURN(own_executor_, compiler_.Compile(CopyCall(*body_, scope_), caller_kind_));
  return executor_ = own_executor_.get();
}

// Sixty functions that each call the next one twice would otherwise make plans without end.
Status FunctionRunner::CountNodes(int count) {
  FunctionRunner* outermost = this;
  while (outermost->outer_ != nullptr) outermost = outermost->outer_;
  if (outermost->expanded_nodes_ + count > GetLimit(Limit::kNodes)) {
    return LimitExceeded(Limit::kNodes, StrCat("the calls within function '",
                                               outermost->function_.name, "' take too many nodes"));
  }
  outermost->expanded_nodes_ += count;
  return OkStatus();
}

Status FunctionRunner::Run(absl::Span<Slot> arguments, Executor::Feeds feeds, RunState* run,
                           absl::Span<Slot> results) {
  Executor* executor = executor_.load(std::memory_order_acquire);
  if (executor == nullptr) {
    const StatusOr<Executor*> compiled = Compile();
    TF_RETURN_IF_ERROR(errors::WithContext(compiled.status(), *caller_));
    executor = *compiled;
  }
  if (run->call_depth >= kUncheckedCallDepth) {
    TF_RETURN_IF_ERROR(errors::WithContext(CheckStackSpace(), "function '", function_.name, "'"));
  }
  if (run->call_depth >= GetLimit(Limit::kCallDepth)) {
    return LimitExceeded(Limit::kCallDepth,
                         StrCat("calls are nested too deeply, in function '", function_.name, "'"));
  }
  ++run->call_depth;
  TF_RETURN_IF_ERROR(executor->RunNested(arguments, feeds, run, results));
  --run->call_depth;
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].IsLive()) continue;
    return errors::InvalidArgument(*caller_, ": result ", i, " of function '", function_.name,
                                   "' has no value: it is in a branch that was not taken");
  }
  return OkStatus();
}

}  // namespace graphrun
