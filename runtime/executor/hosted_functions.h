// The FunctionHost of a session.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_HOSTED_FUNCTIONS_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_HOSTED_FUNCTIONS_H_

#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "runtime/executor/function_runner.h"
#include "runtime/registry/function_host.h"

namespace graphrun {

// A function has one plan, from its first call until the session ends. Its nodes are named after
// the function.
class HostedFunctions final : public FunctionHost {
 public:
  explicit HostedFunctions(const PlanCompiler* compiler) : compiler_(compiler) {}

  StatusOr<NameAttrList> Load(const NameAttrList& function) const override;
  Status Call(const NameAttrList& function, absl::Span<Slot> arguments, RunState* run,
              std::vector<Slot>* results) override;

 private:
  FunctionRunner* RunnerOf(const NameAttrList& function);

  const PlanCompiler* compiler_;
  std::mutex mutex_;
  absl::flat_hash_map<const CallGraph*, std::unique_ptr<FunctionRunner>> runners_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_HOSTED_FUNCTIONS_H_
