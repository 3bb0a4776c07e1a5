// The run loop.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_EXECUTOR_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_EXECUTOR_H_

#include <vector>

#include "runtime/core/free_list.h"
#include "runtime/executor/fork_pacer.h"
#include "runtime/executor/plan.h"
#include "runtime/executor/replayer.h"
#include "runtime/registry/run_state.h"

namespace graphrun {

// Runs the steps of a plan in order on the calling thread, but for the lanes of a fork, which may
// run side by side. Thread-safe and re-entrant: a kernel may run an executor of its own with the
// run state of its context.
class Executor {
 public:
  explicit Executor(Plan plan) : plan_(std::move(plan)) {}

  // Once it returns, nothing refers to the feeds' memory, except that a result's own elements may
  // be those of a feed, a constant or a variable.
  Status Run(absl::Span<const Tensor> feeds, RunState* run, std::vector<Tensor>* results);

  // kMove empties the caller's slots, so that the plan may update their values in place.
  enum class Feeds { kCopy, kMove };

  // For the body of a loop or function. Feeds and results may be dead or be refs, as the plan has
  // them, and may be the same slots.
  Status RunNested(absl::Span<Slot> feeds, Feeds use, RunState* run, absl::Span<Slot> results);

 private:
  // Between runs, only the slots of constants and of size steps hold anything.
  struct Frame {
    std::vector<Slot> slots;
    std::vector<TensorShape> sized_shapes;  // What the size steps last ran on.
    std::vector<ForkPacer> pacers;          // One for each fork.
    std::vector<Replayer> replayers;        // One for each GPU span.
  };

  std::unique_ptr<Frame> TakeFrame();
  Status RunSteps(Frame* frame, RunState* run) const;
  Status RunSizeSteps(Frame* frame, RunState* run) const;
  void GiveBack(std::unique_ptr<Frame> frame, BufferPool* buffers);

  const Plan plan_;
  FreeList<Frame> frames_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_EXECUTOR_H_
