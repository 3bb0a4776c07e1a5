// A call compiled into a flat list of steps over numbered slots.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_

#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/core/weight_cache.h"
#include "runtime/executor/placement.h"
#include "runtime/registry/op_kernel.h"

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
  int slot;
  int value_slot = kNoSlot;
};

struct Step {
  bool MayLeaveOutputsDead() const {
    return control_flow == ControlFlow::kSwitch || control_flow == ControlFlow::kLoop;
  }

  NodeInfoPtr node;
  std::unique_ptr<OpKernel> kernel;
  absl::InlinedVector<InputBinding, 4> inputs;
  int first_output = 0;                  // The outputs have consecutive slots.
  absl::InlinedVector<int, 4> releases;  // The slots that no later step reads.
  std::vector<RefAccess> ref_accesses;

  // The slots that may be dead and that the step depends on. It is skipped, which leaves its
  // outputs dead, if any of them is dead or, for a Merge, if all are.
  std::vector<int> guards;
  ControlFlow control_flow = ControlFlow::kNone;

  // Its kernel runs plans, and its errors name the node within them that is at fault.
  bool runs_plans = false;

  // Made live when the step runs. Control edges carry deadness through it.
  int token = kNoSlot;
};

// Immutable. It holds nothing of a run, so one plan serves concurrent runs, and a kernel may run
// another plan within its own step.
struct Plan {
  struct Resident {
    int slot;
    SharedTensor tensor;
  };
  struct Feed {
    int slot;
    int index;  // Among the call's feeds.
  };

  std::vector<MemoryType> slot_memory;  // One entry for each slot.
  std::vector<Resident> constants;      // These slots are filled once, and never released.
  std::vector<Feed> feeds;
  std::vector<Step> steps;

  // Has no kernel: its inputs are the fetches.
  Step results;
  std::vector<std::string> fetch_names;
};

// Orders the nodes, constructs their kernels, and assigns slots and their lifetimes. Every edge
// must have both ends in one memory space: a copy between spaces is a node like any other.
// `fetch_names` are for errors.
StatusOr<Plan> CompilePlan(const CallGraph& call, const Placement& placement,
                           std::vector<std::string> fetch_names,
                           const KernelEnvironment& environment);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLAN_H_
