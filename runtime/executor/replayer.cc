#include "runtime/executor/replayer.h"

#include <set>

#include "absl/algorithm/container.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/gpu_backend.h"
#include "runtime/registry/index_fault.h"

namespace graphrun {
namespace {

// With larger tensors, the time to launch does not matter.
constexpr size_t kMaxRecordedBytes = size_t{1} << 30;
constexpr size_t kMaxHostInputBytes = 1024;

bool MayBeRecorded(const Step& step) {
  return step.is_plain_function && step.ref_accesses.empty() &&
         absl::c_all_of(step.node->input_types, DataTypeCanUseMemcpy) &&
         absl::c_all_of(step.node->output_types, DataTypeCanUseMemcpy) &&
         IsOfGpuBackend(*step.definition);
}

GpuSpan SpanOfSteps(const Plan& plan, const std::set<int>& constants, size_t begin, size_t end) {
  std::set<int> inputs;
  std::set<int> outputs;
  std::set<int> guards;
  for (size_t i = begin; i < end; ++i) {
    const Step& step = plan.steps[i];
    for (const InputBinding& input : step.inputs) {
      if (!outputs.contains(input.slot) && !constants.contains(input.slot))
        inputs.insert(input.slot);
    }
    for (int j = 0; j < std::ssize(step.node->output_types); ++j)
      outputs.insert(step.first_output + j);
    for (const int slot : step.guards) {
      if (!outputs.contains(slot)) guards.insert(slot);
    }
    if (step.token != kNoSlot) outputs.insert(step.token);
    for (const int slot : step.releases) outputs.erase(slot);
  }
  return {begin,
          end,
          {inputs.begin(), inputs.end()},
          {outputs.begin(), outputs.end()},
          {guards.begin(), guards.end()}};
}

// All that the launches depend on: the shapes of the inputs, and the values of those on the host.
// None in a branch that is not taken.
std::optional<std::string> KeyOfInputs(const GpuSpan& span, const Slot* slots) {
  if (!absl::c_all_of(span.guards, [slots](int slot) { return slots[slot].IsLive(); }))
    return std::nullopt;
  std::string key;
  for (const int slot : span.inputs) {
    const Tensor& input = slots[slot].tensor;
    const DimsView sizes = input.shape().dim_sizes();
    key.push_back(static_cast<char>(sizes.size()));
    key.append(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof(int64_t));
    if (input.gpu() != nullptr || input.NumElements() == 0) continue;
    if (input.TotalBytes() > kMaxHostInputBytes) return std::nullopt;
    key.append(static_cast<const char*>(input.data()), input.TotalBytes());
  }
  return key;
}

}  // namespace

void FindGpuSpans(Plan* plan) {
  std::set<int> constants;
  for (const Plan::Resident& constant : plan->constants) constants.insert(constant.slot);
  const auto is_on_gpu = [plan](int slot) { return plan->slot_memory[slot] == DEVICE_MEMORY; };
  for (size_t begin = 0, end = 0; begin < plan->steps.size(); begin = ++end) {
    while (end < plan->steps.size() && MayBeRecorded(plan->steps[end])) ++end;
    GpuSpan span = SpanOfSteps(*plan, constants, begin, end);
    const size_t launches =
        1 + absl::c_count_if(span.inputs, is_on_gpu) + absl::c_count_if(span.outputs, is_on_gpu);
    if (end - begin >= 2 * launches) plan->gpu_spans.push_back(std::move(span));
  }
}

StatusOr<bool> Replayer::TryRun(const Plan& plan, const GpuSpan& span, RunSteps run_steps,
                                Slot* slots, RunState* run) {
  const std::optional<std::string> key = KeyOfInputs(span, slots);
  if (!key || run->observer != nullptr) return false;
  repeats_ = *key == last_key_ ? repeats_ + 1 : 0;
  last_key_ = *key;
  if (!recorded_ || recorded_->key != *key) {
    // The steps have thus run on such inputs, and what their kernels make on first use exists.
    if (repeats_ <= patience_) return false;
    patience_ *= 4;
    recorded_.reset();
    // If the fault is the steps', running them reports it.
    StatusOr<Recorded> recorded = Record(plan, span, run_steps, slots, run->buffers);
    if (!recorded.ok()) return false;
    recorded_ = *std::move(recorded);
    recorded_->key = *key;
  }
  TF_RETURN_IF_ERROR(Replay(span, slots, run));
  return true;
}

StatusOr<Replayer::Recorded> Replayer::Record(const Plan& plan, const GpuSpan& span,
                                              RunSteps run_steps, const Slot* slots,
                                              BufferPool* buffers) {
  Recorded recorded;
  std::vector<Slot> own(plan.slot_memory.size());
  for (const Plan::Resident& constant : plan.constants) own[constant.slot] = slots[constant.slot];
  for (const int slot : span.guards) own[slot] = slots[slot];
  for (const int slot : span.inputs) {
    const Tensor& input = slots[slot].tensor;
    TF_ASSIGN_OR_RETURN(own[slot].tensor, CopiedTo(input.gpu(), input));
    recorded.inputs.push_back(own[slot].tensor);
  }
  RunState run{buffers};
  TF_ASSIGN_OR_RETURN(recorded.launches, GpuRecording::Make(plan.gpu, kMaxRecordedBytes, [&] {
                        return run_steps(own.data(), &run);
                      }));
  for (const int slot : span.outputs) {
    const Tensor& output = own[slot].tensor;
    // One on the host may lie in the memory of this run.
    TF_ASSIGN_OR_RETURN(recorded.outputs.emplace_back(),
                        output.gpu() != nullptr ? output : output.DeepCopy());
  }
  recorded.index_fault = run.index_fault;
  return recorded;
}

Status Replayer::Replay(const GpuSpan& span, Slot* slots, RunState* run) {
  if (recorded_->index_fault.IsInitialized()) {
    TF_RETURN_IF_ERROR(CheckIndexFault(run));
    run->index_fault = recorded_->index_fault;
  }
  for (size_t i = 0; i < span.inputs.size(); ++i) {
    Tensor& input = recorded_->inputs[i];
    if (input.gpu() != nullptr)
      TF_RETURN_IF_ERROR(CopyContents(slots[span.inputs[i]].tensor, &input));
  }
  TF_RETURN_IF_ERROR(recorded_->launches.Replay());
  for (size_t i = 0; i < span.outputs.size(); ++i) {
    const Tensor& output = recorded_->outputs[i];
    TF_ASSIGN_OR_RETURN(slots[span.outputs[i]].tensor, CopiedTo(output.gpu(), output));
  }
  return OkStatus();
}

}  // namespace graphrun
