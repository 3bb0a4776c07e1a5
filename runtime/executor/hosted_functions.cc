#include "runtime/executor/hosted_functions.h"

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

Status CheckArgumentTypes(const NameAttrList& function, absl::Span<const Slot> arguments) {
  const auto has_type = [](const Slot& slot, DataType type) { return slot.tensor.dtype() == type; };
  const CallGraph& body = *function.body;
  if (absl::c_equal(arguments, body.feed_types, has_type)) return OkStatus();
  DataTypeVector types;
  for (const Slot& argument : arguments) types.push_back(argument.tensor.dtype());
  return CheckSignature(function.name, body, types, body.result_types());
}

}  // namespace

StatusOr<NameAttrList> HostedFunctions::Load(const NameAttrList& function) const {
  NameAttrList loaded = function;
  TF_ASSIGN_OR_RETURN(loaded.body, BodyOf(function, compiler_->functions()));
  return loaded;
}

FunctionRunner* HostedFunctions::RunnerOf(const NameAttrList& function) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<FunctionRunner>& runner = runners_[function.body.get()];
  if (runner == nullptr) runner = std::make_unique<FunctionRunner>(function, *compiler_);
  return runner.get();
}

Status HostedFunctions::Call(const NameAttrList& function, absl::Span<Slot> arguments,
                             RunState* run, std::vector<Slot>* results) {
  TF_RETURN_IF_ERROR(CheckArgumentTypes(function, arguments));
  results->resize(function.body->results->num_inputs());
  // A dataset may go on after an error.
  const absl::Cleanup restore_depth = [run, depth = run->call_depth] { run->call_depth = depth; };
  return RunnerOf(function)->Run(arguments, Executor::Feeds::kMove, run, absl::MakeSpan(*results));
}

}  // namespace graphrun
