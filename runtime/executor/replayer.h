// A small step takes the host longer to launch than the GPU to run. So once the inputs of a span of
// steps have settled, its launches are recorded, as a CUDA graph, and from then on replayed as one.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_REPLAYER_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_REPLAYER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/core/gpu.h"
#include "runtime/executor/plan.h"

namespace graphrun {

// Sets Plan::gpu_spans.
void FindGpuSpans(Plan* plan);

// For one span. Not thread-safe.
class Replayer {
 public:
  // Runs the steps of the span on the slots that it is given.
  using RunSteps = absl::FunctionRef<Status(Slot*, RunState*)>;

  // Fills the span's outputs, or returns false and leaves `slots` as they are. It releases nothing.
  StatusOr<bool> TryRun(const Plan& plan, const GpuSpan& span, RunSteps run_steps, Slot* slots,
                        RunState* run);

 private:
  // The recording reads and writes only these tensors, so values are copied in and out.
  struct Recorded {
    std::string key;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    Tensor index_fault;
    GpuRecording launches;
  };

  static StatusOr<Recorded> Record(const Plan& plan, const GpuSpan& span, RunSteps run_steps,
                                   const Slot* slots, BufferPool* buffers);
  Status Replay(const GpuSpan& span, Slot* slots, RunState* run);

  std::optional<Recorded> recorded_;
  std::string last_key_;
  int64_t repeats_ = 0;   // Of that key, in a row.
  int64_t patience_ = 1;  // How many it takes to record. Each attempt raises it.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_REPLAYER_H_
