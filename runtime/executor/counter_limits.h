// The usual condition of a loop, that some counters are below their limits, which is quicker to
// test than to run as a plan.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_COUNTER_LIMITS_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_COUNTER_LIMITS_H_

#include <optional>
#include <vector>

#include "runtime/graph/call_graph.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

class CounterLimits {
 public:
  // Nothing unless `condition` only joins, by LogicalAnd, Less nodes of int32 arguments and
  // constants.
  static std::optional<CounterLimits> Of(const CallGraph& condition);

  // Nothing unless those arguments are scalars in host memory.
  std::optional<bool> HoldFor(absl::Span<const Slot> arguments) const;

 private:
  struct Number {
    static std::optional<Number> Of(Output tensor);
    std::optional<int32> In(absl::Span<const Slot> arguments) const;

    int argument = -1;  // Negative for a constant.
    int32 value = 0;
  };

  std::vector<std::pair<Number, Number>> counters_and_limits_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_COUNTER_LIMITS_H_
