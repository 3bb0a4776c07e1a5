#include "runtime/executor/executor.h"

#include "absl/algorithm/container.h"
#include "runtime/core/cancellation.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

bool IsSkipped(const Step& step, const Slot* slots) {
  if (step.guards.empty()) return false;
  const auto is_live = [slots](int slot) { return slots[slot].IsLive(); };
  return step.control_flow == ControlFlow::kMerge ? absl::c_none_of(step.guards, is_live)
                                                  : !absl::c_all_of(step.guards, is_live);
}

Status Access(const RefAccess& access, Slot* slots) {
  const Slot& source = slots[access.slot];
  const bool is_read = access.kind == RefAccess::Kind::kRead;
  // Freezing and feeding put plain tensors on edges that are typed as refs.
  if (source.ref == nullptr) {
    if (!is_read) {
      return errors::InvalidArgument(
          "it needs a variable, but was given a plain tensor; the variable was frozen or fed");
    }
    slots[access.value_slot].tensor = source.tensor;
    return OkStatus();
  }
  if (access.kind == RefAccess::Kind::kRequireVariable) return OkStatus();
  const std::lock_guard lock(source.ref->mutex);
  if (!source.ref->tensor.IsInitialized()) return UninitializedError(*source.ref);
  if (is_read) slots[access.value_slot].tensor = source.ref->tensor;
  return OkStatus();
}

Status RunStep(const Step& step, Slot* slots, RunState* run) {
  for (const RefAccess& access : step.ref_accesses) TF_RETURN_IF_ERROR(Access(access, slots));
  Slot* const outputs = slots + step.first_output;
  TF_RETURN_IF_ERROR(OpKernelContext(step.kernel.get(), slots, step.inputs, outputs, run).Invoke());
  if (step.control_flow != ControlFlow::kSwitch) {
    for (int i = 0; i < step.kernel->num_outputs(); ++i) {
      if (!outputs[i].IsLive()) return errors::Internal("the kernel did not set output ", i);
    }
  }
  if (step.token != kNoSlot) slots[step.token].tensor = Tensor(DT_BOOL, {0}, BufferRef());
  return OkStatus();
}

void Release(const Step& step, Slot* slots, BufferPool* buffers) {
  for (const int slot : step.releases) {
    buffers->Recycle(&slots[slot].tensor);
    slots[slot].ref = nullptr;
  }
  buffers->RecycleTemporaries();
}

Status RunSteps(const Plan& plan, Slot* slots, RunState* run) {
  for (const Step& step : plan.steps) {
    if (run->cancellation != nullptr) TF_RETURN_IF_ERROR(run->cancellation->Check());
    if (!IsSkipped(step, slots)) {
      const Status status = RunStep(step, slots, run);
      if (!status.ok()) return errors::WithContext(status, *step.node);
    }
    Release(step, slots, run->buffers);
  }
  return OkStatus();
}

Status CollectResults(const Plan& plan, Slot* slots, std::vector<Tensor>* results) {
  for (const RefAccess& access : plan.results.ref_accesses) {
    TF_RETURN_IF_ERROR(Access(access, slots));
  }
  results->resize(plan.results.inputs.size());
  for (size_t i = 0; i < results->size(); ++i) {
    const Slot& slot = slots[plan.results.inputs[i].slot];
    if (!slot.IsLive()) {
      return errors::InvalidArgument("'", plan.fetch_names.at(i),
                                     "' has no value: it is in a branch that was not taken");
    }
    (*results)[i] = slot.tensor;
  }
  return OkStatus();
}

}  // namespace

Status Executor::Run(absl::Span<const Tensor> feeds, RunState* run, std::vector<Tensor>* results) {
  std::unique_ptr<std::vector<Slot>> frame = frames_.Take();
  if (frame->empty()) {
    frame->resize(plan_.slot_memory.size());
    for (const Plan::Resident& constant : plan_.constants) {
      (*frame)[constant.slot].tensor = *constant.tensor;
    }
  }
  Slot* const slots = frame->data();
  for (const Plan::Feed& feed : plan_.feeds) slots[feed.slot].tensor = feeds.at(feed.index);

  // After an error the frame goes, and with it whatever its slots still hold.
  TF_RETURN_IF_ERROR(RunSteps(plan_, slots, run));
  TF_RETURN_IF_ERROR(CollectResults(plan_, slots, results));
  Release(plan_.results, slots, run->buffers);
  frames_.GiveBack(std::move(frame));
  return OkStatus();
}

}  // namespace graphrun
