// A call compiled into a flat list of steps over numbered slots.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_

#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/core/weight_cache.h"
#include "runtime/executor/placement.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

inline constexpr int kNoSlot = -1;

// Something to do with a ref before a step's kernel is called.
struct RefAccess {
  enum class Kind {
    kRead,                // Copy the variable's tensor to `value_slot`, which the kernel reads.
    kRequireVariable,     // The kernel takes the ref itself, so it must be one.
    kRequireInitialized,  // The same, and the variable must have a value.
  };

  Kind kind;
  MemoryType memory;  // Where the step needs the variable's value.
  int slot;
  int value_slot = kNoSlot;
};

struct Step {
  bool MayLeaveOutputsDead() const {
    return control_flow == ControlFlow::kSwitch || control_flow == ControlFlow::kLoop;
  }

  std::unique_ptr<OpKernel> kernel;
  absl::InlinedVector<InputBinding, 4> inputs;
  int first_output = 0;                  // The outputs have consecutive slots.
  absl::InlinedVector<int, 4> releases;  // The slots that no later step reads.
  std::vector<RefAccess> ref_accesses;

  // The slots that may be dead and that the step depends on. It is skipped, which leaves its
  // outputs dead, if any of them is dead or, for a Merge, if all are.
  std::vector<int> guards;
  ControlFlow control_flow = ControlFlow::kNone;

  // Made live when the step runs. Control edges carry deadness through it.
  int token = kNoSlot;

  // Its kernel's errors name the node at fault, which may be one in a plan that it runs.
  bool names_node_in_errors = false;

  // It works on a list, array or stack, whose elements stay in whichever memory they came from.
  bool opens_container = false;

  // An output goes to the user who runs the plan, as it is or under another shape.
  bool makes_results = false;

  // Only such steps can be in a Fork.
  bool changes_no_state = false;

  // Its outputs follow from its inputs alone, and it runs no other plan.
  bool is_plain_function = false;

  std::vector<size_t> awaited;  // The positions of the steps that its control edges come from.

  NodeInfoPtr node;
  const KernelDef* definition = nullptr;
  std::string why_on_cpu;
};

// Consecutive steps that fall into lanes, of which none needs another. See forks.h.
struct Fork {
  // A lane's own slot for a value that another lane releases.
  struct Alias {
    int original;
    int slot;
  };

  size_t begin = 0;
  size_t end = 0;
  std::vector<std::vector<size_t>> lanes;  // The positions of their steps, in order.
  std::vector<Alias> aliases;              // To fill before the first step.
};

// Consecutive steps whose launches on a GPU can be recorded. See replayer.h.
struct GpuSpan {
  size_t begin = 0;
  size_t end = 0;
  std::vector<int> inputs;   // The slots that they read and do not fill, but for constants.
  std::vector<int> outputs;  // The slots that they fill and do not release.
  std::vector<int> guards;   // Theirs that they do not fill. If these are live, every step runs.
};

// Immutable once it is instantiated. It holds nothing of a run, so one plan serves concurrent runs,
// and a kernel may run another plan within its own step.
struct Plan {
  struct Resident {
    int slot;
    NodeInfoPtr node;  // A Const.
    SharedTensor tensor;
  };
  struct Feed {
    int slot;
    int index;  // Among the call's feeds.
    NodeInfoPtr node;
  };

  // Null for the host.
  Gpu* GpuOf(MemoryType memory) const { return memory == DEVICE_MEMORY ? gpu : nullptr; }

  std::vector<MemoryType> slot_memory;  // One entry for each slot.
  std::vector<Resident> constants;      // These slots are filled once, and never released.
  std::vector<Feed> feeds;
  std::vector<Step> steps;
  std::vector<Fork> forks;         // In order. No two overlap.
  std::vector<GpuSpan> gpu_spans;  // Likewise. A plan that has these has no forks.

  // These make what follows from the shapes of feeds alone. They run before the others, and only
  // when those shapes have changed, since their outputs are never released.
  std::vector<Step> size_steps;
  std::vector<int> sized_feeds;  // The slots that they read.

  // Has no kernel: its inputs are the fetches.
  Step results;
  std::vector<std::string> fetch_names;  // For errors.

  Gpu* gpu = nullptr;  // That of the session, if it has one.
};

// Orders the nodes, adds the copies between memory spaces, and assigns slots and their lifetimes.
// It needs no device.
Plan LayOutPlan(const CallGraph& call, Placement placement);

// For a plan whose results outlive the run: sets Step::makes_results.
void MarkResultSteps(Plan* plan);

// Constructs the kernels and loads the constants.
Status InstantiatePlan(const KernelEnvironment& environment, Plan* plan);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_
