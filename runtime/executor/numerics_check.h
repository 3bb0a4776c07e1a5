// Finds where a run first makes a NaN or an infinity. docs/debugging.md has the rules.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_NUMERICS_CHECK_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_NUMERICS_CHECK_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/executor/step_observer.h"
#include "runtime/executor/value_census.h"

namespace graphrun {

// For one run of a graph as it is written. Each value that is not finite is followed from its
// source, since what it is may show only later: a mask vanishes in a softmax, and a fault does not.
class NumericsCheck final : public StepObserver {
 public:
  Status SeeFeed(const std::string& name, const Tensor& value);
  Status SeeResult(const std::string& name, const Tensor& value) const;

  Status EnterPlan(const Plan& plan) override;
  void Begin(StepContext& context) override;
  Status End(StepContext& context) override;

 private:
  struct Source {
    enum class Verdict {
      kMeant,    // A mask or a limit.
      kSuspect,  // A fault if it reaches a result, or becomes NaN.
      kFault,    // A fault as soon as anything reads it.
    };

    Verdict verdict;
    std::string story;
  };

  // `source` is null where all is finite.
  struct Value {
    ValueCensus census;
    std::shared_ptr<const Source> source;
  };

  struct OpenStep {
    const NodeInfo* node;
    int64_t execution;  // 1 for the first time that the node runs.
    StatusOr<std::vector<Value>> inputs;
    std::vector<std::pair<RefCell*, uint64_t>> variables;  // With their versions before it.
  };

  StatusOr<Value> Recall(const Tensor& tensor) const;
  void Remember(const Tensor& tensor, std::shared_ptr<const Source> source);
  Status SeeConstant(const NodeInfo& node, const Tensor& value);
  StatusOr<Value> SeeVariable(RefCell& cell);
  StatusOr<std::vector<Value>> SeeInputs(const StepContext& context, OpenStep* step);
  Status SeeOutputs(StepContext& context, const OpenStep& step);
  Status SeeWrites(const OpenStep& step);

  // Null for an output that is finite. `what` names the output.
  StatusOr<std::shared_ptr<const Source>> Judge(const OpenStep& step, const std::string& what,
                                                const ValueCensus& output);
  std::string Circumstances(const OpenStep& step) const;

  std::vector<OpenStep> open_;
  absl::flat_hash_set<const Plan*> plans_;
  absl::flat_hash_map<const NodeInfo*, int64_t> executions_;
  absl::flat_hash_map<const void*, std::shared_ptr<const Source>> sources_;    // By first element.
  absl::flat_hash_map<const RefCell*, std::pair<uint64_t, Value>> variables_;  // With the version.

  // It stands in where the trail is lost, as it is in a list.
  std::shared_ptr<const Source> latest_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_NUMERICS_CHECK_H_
