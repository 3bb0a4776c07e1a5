// What a call would do, step by step, worked out without running it and without any device.
#ifndef GRAPHRUN_RUNTIME_INSPECT_PLAN_DESCRIPTION_H_
#define GRAPHRUN_RUNTIME_INSPECT_PLAN_DESCRIPTION_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/executor/session.h"

namespace graphrun {

inline const char* MemoryName(MemoryType memory) { return memory == HOST_MEMORY ? "host" : "gpu"; }

struct PlannedTensor {
  // kSizes is the result of shape arithmetic, which is worked out when the feeds' shapes change.
  enum class Source { kStep, kFeed, kConstant, kSizes };

  std::string name;
  DataType dtype = DT_INVALID;
  MemoryType memory = HOST_MEMORY;
  Source source = Source::kStep;
  size_t step = 0;  // The one that makes it, for kStep.
};

// A copy is a step too, whose op is CopyToDevice or CopyToHost and whose name is its tensor's.
struct PlannedStep {
  std::string name;
  std::string op;
  bool is_copy = false;
  bool is_on_gpu = false;
  std::string why_on_cpu;  // Empty unless the session has a GPU.
  std::vector<PlannedTensor> inputs;
  std::vector<PlannedTensor> outputs;

  // The loop, branch or call whose body it is in. The steps of the bodies follow that one at once.
  std::optional<size_t> parent;
  int depth = 0;
};

struct PlanDescription {
  std::vector<PlannedStep> steps;
  std::vector<PlannedTensor> fetches;
};

// Only the dtypes and shapes of `feeds` count. Every branch is described, and a recursive function
// once. A variable that has no value in `variables` is planned as one that keeps changing.
StatusOr<PlanDescription> DescribePlan(std::shared_ptr<const Graph> graph,
                                       const CallSignature& signature,
                                       absl::Span<const Tensor> feeds,
                                       const SessionOptions& options, SavedState variables = {});

// For Graphviz. Each body is a cluster, and constants are left out.
std::string PlanAsDot(const PlanDescription& plan);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_PLAN_DESCRIPTION_H_
