#include "runtime/executor/executor.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/core/cancellation.h"
#include "runtime/core/memory_space.h"
#include "runtime/core/parallel.h"
#include "runtime/executor/step_observer.h"
#include "runtime/registry/index_fault.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

bool IsSkipped(const Step& step, const Slot* slots) {
  if (step.guards.empty()) return false;
  const auto is_live = [slots](int slot) { return slots[slot].IsLive(); };
  return step.control_flow == ControlFlow::kMerge ? absl::c_none_of(step.guards, is_live)
                                                  : !absl::c_all_of(step.guards, is_live);
}

Status Access(const RefAccess& access, Gpu* gpu, Slot* slots) {
  const Slot& source = slots[access.slot];
  const bool is_read = access.kind == RefAccess::Kind::kRead;
  // Freezing and feeding put plain tensors on edges that are typed as refs.
  if (source.ref == nullptr) {
    if (!is_read) {
      return errors::InvalidArgument(
          "it needs a variable, but was given a plain tensor; the variable was frozen or fed");
    }
    TF_ASSIGN_OR_RETURN(slots[access.value_slot].tensor, MovedTo(gpu, source.tensor));
    return OkStatus();
  }
  if (access.kind == RefAccess::Kind::kRequireVariable) return OkStatus();
  const std::lock_guard lock(source.ref->mutex);
  TF_ASSIGN_OR_RETURN(Tensor* const value, source.ref->ValueOn(gpu));
  if (!is_read) return OkStatus();
  // It is written in place whoever shares it, so nothing may keep it.
  if (!value->IsLent()) *value = Lend(*value);
  slots[access.value_slot].tensor = *value;
  return OkStatus();
}

Status AccessRefs(const Plan& plan, const Step& step, Slot* slots) {
  for (const RefAccess& access : step.ref_accesses) {
    TF_RETURN_IF_ERROR(Access(access, plan.GpuOf(access.memory), slots));
  }
  return OkStatus();
}

Status SettleOutputMemory(const Plan& plan, const Step& step, Slot* slots) {
  for (int i = 0; i < step.kernel->num_outputs(); ++i) {
    Tensor& output = slots[step.first_output + i].tensor;
    Gpu* const gpu = plan.GpuOf(plan.slot_memory[step.first_output + i]);
    if (!output.IsInitialized() || IsIn(gpu, output) || IsRefType(step.kernel->output_type(i))) {
      continue;
    }
    if (!step.opens_container) {
      return errors::Internal("the kernel left output ", i, " in ", gpu ? "host" : "GPU",
                              " memory, against its HostMemory list");
    }
    TF_ASSIGN_OR_RETURN(output, CopiedTo(gpu, output));
  }
  return OkStatus();
}

Status RunStep(const Plan& plan, const Step& step, Slot* slots, RunState* run) {
  // Nothing that outlasts the run may change once an index has been wrong.
  if (run->index_fault.IsInitialized() && !step.changes_no_state && !step.opens_container)
    TF_RETURN_IF_ERROR(CheckIndexFault(run));
  if (!step.ref_accesses.empty()) {
    TF_RETURN_IF_ERROR(errors::WithContext(AccessRefs(plan, step, slots), *step.node));
  }
  Slot* const outputs = slots + step.first_output;
  StepContext context(step.kernel.get(), slots, step.inputs, outputs, run);
  if (step.makes_results) context.ExpectResults();
  if (run->observer != nullptr) run->observer->Begin(context);
  const Status status = context.Invoke();
  if (run->observer != nullptr) {
    const Status observed = run->observer->End(context);
    if (status.ok()) TF_RETURN_IF_ERROR(observed);
  }
  if (!status.ok()) {
    return step.names_node_in_errors ? status : errors::WithContext(status, *step.node);
  }
  // Even without a GPU of its own, a session may be fed a list from one that has.
  if (plan.gpu != nullptr || step.opens_container) {
    TF_RETURN_IF_ERROR(errors::WithContext(SettleOutputMemory(plan, step, slots), *step.node));
  }
  if (!step.MayLeaveOutputsDead()) {
    for (int i = 0; i < step.kernel->num_outputs(); ++i) {
      if (outputs[i].IsLive()) continue;
      return errors::Internal(*step.node, ": the kernel did not set output ", i);
    }
  }
  if (step.token != kNoSlot) slots[step.token].tensor = Tensor(DT_BOOL, {0}, BufferRef());
  return OkStatus();
}

void Empty(Slot* slot, BufferPool* buffers) {
  buffers->Recycle(&slot->tensor);
  slot->ref = nullptr;
}

void HandOver(Slot* from, bool empties_source, Slot* to) {
  if (!empties_source) {
    *to = *from;
    return;
  }
  to->tensor = std::move(from->tensor);
  to->ref = std::exchange(from->ref, nullptr);
  from->tensor.Release();  // NOLINT(bugprone-use-after-move): a move leaves the dtype behind.
}

void Release(const Step& step, Slot* slots, BufferPool* buffers) {
  for (const int slot : step.releases) Empty(&slots[slot], buffers);
  buffers->RecycleTemporaries();
}

Status CheckCancellation(const RunState& run) {
  return run.cancellation == nullptr ? OkStatus() : run.cancellation->Check();
}

Status TakeStep(const Plan& plan, const Step& step, Slot* slots, RunState* run) {
  if (!IsSkipped(step, slots)) {
    TF_RETURN_IF_ERROR(CheckCancellation(*run));
    TF_RETURN_IF_ERROR(RunStep(plan, step, slots, run));
  }
  Release(step, slots, run->buffers);
  return OkStatus();
}

Status RunInOrder(const Plan& plan, size_t begin, size_t end, Slot* slots, RunState* run) {
  run->steps += static_cast<int64_t>(end - begin);
  for (size_t i = begin; i < end; ++i)
    TF_RETURN_IF_ERROR(TakeStep(plan, plan.steps[i], slots, run));
  return OkStatus();
}

// The first lane to fail stops the loops of the others, which might never end.
Status RunLanes(const Plan& plan, const Fork& fork, Slot* slots, RunState* run) {
  const auto side_pools = run->buffers->SidePools(ThreadCount() - 1);
  std::atomic<bool> has_failed = false;
  std::atomic<int64_t> nested_steps = 0;
  Status failure;
  RunSideBySide(std::ssize(fork.lanes), [&](int64_t lane, int worker) {
    RunState own{.buffers = worker == 0 ? run->buffers : side_pools[worker - 1].get(),
                 .cancellation = run->cancellation,
                 .call_depth = run->call_depth,
                 .is_abandoned = &has_failed,
                 .destinations = run->destinations};
    for (const size_t step : fork.lanes[lane]) {
      Status status = TakeStep(plan, plan.steps[step], slots, &own);
      if (status.ok()) continue;
      if (!has_failed.exchange(true)) failure = std::move(status);
      return;
    }
    if (own.steps > 0) nested_steps += own.steps;
  });
  run->buffers->EvenOutSidePools();
  run->steps += static_cast<int64_t>(fork.end - fork.begin) + nested_steps;
  return failure;
}

Status RunFork(const Plan& plan, const Fork& fork, ForkPacer* pacer, Slot* slots, RunState* run) {
  for (const Fork::Alias alias : fork.aliases) slots[alias.slot] = slots[alias.original];
  using Way = ForkPacer::Way;
  const Way way = run->observer == nullptr && MayRunSideBySide() ? pacer->Next() : Way::kInOrder;
  if (way == Way::kInOrder) return RunInOrder(plan, fork.begin, fork.end, slots, run);
  const int64_t steps_before = run->steps;
  const auto start = std::chrono::steady_clock::now();
  TF_RETURN_IF_ERROR(way == Way::kSideBySide ? RunLanes(plan, fork, slots, run)
                                             : RunInOrder(plan, fork.begin, fork.end, slots, run));
  pacer->Report(std::chrono::steady_clock::now() - start, run->steps - steps_before);
  return OkStatus();
}

Status RunGpuSpan(const Plan& plan, const GpuSpan& span, Replayer* replayer, Slot* slots,
                  RunState* run) {
  const auto run_steps = [&](Slot* on_slots, RunState* in_run) {
    return RunInOrder(plan, span.begin, span.end, on_slots, in_run);
  };
  TF_ASSIGN_OR_RETURN(const bool is_replayed, replayer->TryRun(plan, span, run_steps, slots, run));
  if (!is_replayed) return run_steps(slots, run);
  for (size_t i = span.begin; i < span.end; ++i) Release(plan.steps[i], slots, run->buffers);
  return OkStatus();
}

Status CollectResults(const Plan& plan, Slot* slots, std::vector<Tensor>* results) {
  results->resize(plan.results.inputs.size());
  for (size_t i = 0; i < results->size(); ++i) {
    const Slot& slot = slots[plan.results.inputs[i].slot];
    if (!slot.IsLive()) {
      return errors::InvalidArgument("'", plan.fetch_names.at(i),
                                     "' has no value: it is in a branch that was not taken");
    }
    TF_ASSIGN_OR_RETURN((*results)[i],
                        HoldsTensors(slot.tensor.dtype()) ? Kept(slot.tensor) : slot.tensor);
  }
  return OkStatus();
}

}  // namespace

Status Executor::Run(absl::Span<const Tensor> feeds, RunState* run, std::vector<Tensor>* results) {
  std::unique_ptr<Frame> frame = TakeFrame();
  Slot* const slots = frame->slots.data();
  for (const Plan::Feed& feed : plan_.feeds) slots[feed.slot].tensor = Lend(feeds.at(feed.index));
  for (size_t i = 0; i < run->destinations.size(); ++i) {
    run->destinations[i].slot = &slots[plan_.results.inputs.at(i).slot];
  }

  // After an error the frame goes, and with it whatever its slots still hold.
  TF_RETURN_IF_ERROR(RunSteps(frame.get(), run));
  TF_RETURN_IF_ERROR(CollectResults(plan_, slots, results));
  GiveBack(std::move(frame), run->buffers);
  return OkStatus();
}

Status Executor::RunNested(absl::Span<Slot> feeds, Feeds use, RunState* run,
                           absl::Span<Slot> results) {
  std::unique_ptr<Frame> frame = TakeFrame();
  Slot* const slots = frame->slots.data();
  for (const Plan::Feed& feed : plan_.feeds) {
    Slot& source = feeds.at(feed.index);
    HandOver(&source, use == Feeds::kMove, &slots[feed.slot]);
  }
  if (use == Feeds::kMove) {
    for (Slot& unused : feeds) Empty(&unused, run->buffers);
  }

  TF_RETURN_IF_ERROR(RunSteps(frame.get(), run));
  for (size_t i = 0; i < results.size(); ++i) {
    const InputBinding& binding = plan_.results.inputs[i];
    HandOver(&slots[binding.slot], binding.is_last_use, &results[i]);
  }
  GiveBack(std::move(frame), run->buffers);
  return OkStatus();
}

std::unique_ptr<Executor::Frame> Executor::TakeFrame() {
  std::unique_ptr<Frame> frame = frames_.Take();
  if (frame->slots.empty()) {
    frame->slots.resize(plan_.slot_memory.size());
    frame->pacers.resize(plan_.forks.size());
    frame->replayers.resize(plan_.gpu_spans.size());
    for (const Plan::Resident& constant : plan_.constants) {
      frame->slots[constant.slot].tensor = *constant.tensor;
    }
  }
  return frame;
}

Status Executor::RunSteps(Frame* frame, RunState* run) const {
  TF_RETURN_IF_ERROR(CheckCancellation(*run));  // An endless loop may have no steps at all.
  if (run->is_abandoned != nullptr && run->is_abandoned->load(std::memory_order_relaxed)) {
    return errors::Cancelled("a step beside this one has failed");
  }
  if (run->observer != nullptr) TF_RETURN_IF_ERROR(run->observer->EnterPlan(plan_));
  if (!plan_.size_steps.empty()) TF_RETURN_IF_ERROR(RunSizeSteps(frame, run));
  Slot* const slots = frame->slots.data();
  size_t done = 0;
  for (size_t i = 0; i < plan_.forks.size(); done = plan_.forks[i++].end) {
    TF_RETURN_IF_ERROR(RunInOrder(plan_, done, plan_.forks[i].begin, slots, run));
    TF_RETURN_IF_ERROR(RunFork(plan_, plan_.forks[i], &frame->pacers[i], slots, run));
  }
  for (size_t i = 0; i < plan_.gpu_spans.size(); done = plan_.gpu_spans[i++].end) {
    TF_RETURN_IF_ERROR(RunInOrder(plan_, done, plan_.gpu_spans[i].begin, slots, run));
    TF_RETURN_IF_ERROR(RunGpuSpan(plan_, plan_.gpu_spans[i], &frame->replayers[i], slots, run));
  }
  TF_RETURN_IF_ERROR(RunInOrder(plan_, done, plan_.steps.size(), slots, run));
  return AccessRefs(plan_, plan_.results, slots);
}

Status Executor::RunSizeSteps(Frame* frame, RunState* run) const {
  Slot* const slots = frame->slots.data();
  const auto has_shape = [slots](int slot, const TensorShape& shape) {
    return slots[slot].tensor.shape() == shape;
  };
  if (!absl::c_equal(plan_.sized_feeds, frame->sized_shapes, has_shape)) {
    frame->sized_shapes.clear();
    for (const int slot : plan_.sized_feeds)
      frame->sized_shapes.push_back(slots[slot].tensor.shape());
    for (const Step& step : plan_.size_steps) {
      StepContext context(step.kernel.get(), slots, step.inputs, slots + step.first_output, run);
      TF_RETURN_IF_ERROR(errors::WithContext(context.Invoke(), *step.node));
    }
  }
  for (const Step& step : plan_.size_steps) {
    for (const int slot : step.releases) Empty(&slots[slot], run->buffers);
  }
  return OkStatus();
}

void Executor::GiveBack(std::unique_ptr<Frame> frame, BufferPool* buffers) {
  Release(plan_.results, frame->slots.data(), buffers);
  frames_.GiveBack(std::move(frame));
}

}  // namespace graphrun
