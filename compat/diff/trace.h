// The values that the items of an outline take in one run.
#ifndef GRAPHRUN_COMPAT_DIFF_TRACE_H_
#define GRAPHRUN_COMPAT_DIFF_TRACE_H_

#include <deque>
#include <string>
#include <vector>

#include "compat/diff/outline.h"
#include "runtime/executor/step_observer.h"

namespace graphrun::compat {

struct Trace {
  struct Value {
    int64_t time;  // Its place in the order of the run.
    Spooled tensor;
  };

  // One for each iteration, up to some limits. Nothing is known of a port that was fused away.
  absl::flat_hash_map<Outline::Port, std::vector<Value>> values;

  // What the random ops without a seed gave, in order, by op, dtype and shape.
  absl::flat_hash_map<std::string, std::deque<Spooled>> draws;
};

// Fills a trace. Random ops without a seed give what they gave in an earlier one, if there is one,
// since otherwise no two runs would agree.
class Tracer final : public StepObserver {
 public:
  // `earlier` may be null. It loses its draws.
  Tracer(Spool* spool, Trace* trace, Trace* earlier)
      : spool_(spool), trace_(trace), earlier_(earlier) {}

  // Until this is called, only draws are traced.
  void Watch(const Outline& outline);

  void Begin(StepContext& context) override;
  Status End(StepContext& context) override;

 private:
  Status ShareDraw(const NodeInfo& node, Tensor* drawn);
  Status Keep(Outline::Port port, const Tensor& tensor);

  Spool* spool_;
  Trace* trace_;
  Trace* earlier_;
  absl::flat_hash_map<std::string, std::vector<int>> items_;  // By the name of their node.
  const Outline* outline_ = nullptr;
  int fused_depth_ = 0;  // Steps within a fused one are its own unfused nodes.
  int64_t time_ = 0;
  int64_t repeated_values_ = 0;
  int64_t repeated_bytes_ = 0;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_TRACE_H_
