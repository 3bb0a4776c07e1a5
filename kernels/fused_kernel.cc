#include "kernels/fused_kernel.h"

#include "runtime/core/exceptions.h"
#include "runtime/core/memory_space.h"
#include "runtime/graph/unfused.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// As a step of `run`. `slots` has the kernel's inputs, and gets its outputs after them.
Status RunMember(OpKernel* kernel, RunState* run, std::vector<Slot>* slots) {
  std::vector<InputBinding> inputs;
  for (int i = 0; i < kernel->num_inputs(); ++i) inputs.push_back({i, /*is_last_use=*/true});
  slots->resize(inputs.size() + kernel->num_outputs());
  const Status status =
      StepContext(kernel, slots->data(), inputs, &(*slots)[inputs.size()], run).Invoke();
  if (UnfusedOf(kernel->node()) != nullptr) return status;
  return errors::WithContext(status, kernel->node());
}

}  // namespace

void FusedKernel::Compute(OpKernelContext* context) {
  StatusOr<bool> is_done = false;
  try {
    is_done = TryCompute(context);
  } catch (...) {
    is_done = errors::FromCurrentException();
  }
  OP_REQUIRES(context, is_done.ok(), errors::WithContext(is_done.status(), node()));
  if (!*is_done) OP_REQUIRES_OK(context, RunUnfused(context));
}

Status FusedKernel::CreateUnfusedKernels() {
  const std::lock_guard lock(creating_);
  if (!unfused_.empty()) return OkStatus();
  const CallGraph& body = *UnfusedOf(node());
  std::vector<std::unique_ptr<OpKernel>> kernels(body.graph.num_nodes());
  for (const Node* member : body.graph.nodes()) {
    if (member->inputs().empty() || member == body.results) continue;
    const bool is_on_gpu = gpu() != nullptr && FindKernel(*member->info(), DEVICE_GPU).ok();
    const StatusOr<const KernelDef*> def =
        FindKernel(*member->info(), is_on_gpu ? DEVICE_GPU : DEVICE_CPU);
    TF_RETURN_IF_ERROR(errors::WithContext(def.status(), *member));
    TF_ASSIGN_OR_RETURN(kernels[member->id()], CreateKernel(**def, member->info(), environment_));
  }
  unfused_ = std::move(kernels);
  return OkStatus();
}

Status FusedKernel::RunUnfused(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(CreateUnfusedKernels());
  const CallGraph& body = *UnfusedOf(node());
  std::vector<std::vector<Tensor>> values(body.graph.num_nodes());
  std::vector<int> reads_left(values.size());
  for (const Node* member : body.graph.nodes()) {
    for (const Output input : member->inputs()) ++reads_left[input.node->id()];
  }
  // Weights are not kept, since their packed form is.
  const auto read = [&](Output tensor, Gpu* where) -> StatusOr<Tensor> {
    const Node& source = *tensor.node;
    if (FeedIndex(source) >= 0) return MovedTo(where, context->input(FeedIndex(source)));
    if (source.constant() != nullptr) {
      TF_ASSIGN_OR_RETURN(const Tensor value, source.constant()->LoadOnce());
      return MovedTo(where, value);
    }
    const Tensor value = values[source.id()][tensor.index];
    if (--reads_left[source.id()] == 0) values[source.id()].clear();
    return MovedTo(where, value);
  };

  for (const Node* member : body.graph.nodes()) {
    OpKernel* const kernel = unfused_[member->id()].get();
    if (kernel == nullptr) continue;
    std::vector<Slot> slots;
    for (int i = 0; i < member->num_inputs(); ++i) {
      StatusOr<Tensor> input = read(member->input(i), kernel->input_gpu(i));
      TF_RETURN_IF_ERROR(errors::WithContext(input.status(), *member));
      slots.push_back({*std::move(input)});
    }
    TF_RETURN_IF_ERROR(RunMember(kernel, StepOf(context).run(), &slots));
    for (size_t i = member->num_inputs(); i < slots.size(); ++i) {
      values[member->id()].push_back(slots[i].tensor);
    }
    for (Slot& slot : slots) StepOf(context).buffer_pool()->Recycle(&slot.tensor);
  }
  for (int i = 0; i < num_outputs(); ++i) {
    StatusOr<Tensor> result = read(body.results->input(i), output_gpu(i));
    TF_RETURN_IF_ERROR(errors::WithContext(result.status(), node()));
    context->set_output(i, *std::move(result));
  }
  return OkStatus();
}

}  // namespace graphrun
