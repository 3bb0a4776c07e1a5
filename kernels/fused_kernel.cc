#include "kernels/fused_kernel.h"

#include "runtime/core/exceptions.h"
#include "runtime/core/memory_space.h"
#include "runtime/graph/unfused.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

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
  std::vector<Tensor> values(body.graph.num_nodes());
  std::vector<int> reads_left(values.size());
  for (const Node* member : body.graph.nodes()) {
    for (const Output input : member->inputs()) ++reads_left[input.node->id()];
  }
  // Weights are not kept, since their packed form is.
  const auto read = [&](Output tensor, Gpu* where) -> StatusOr<Tensor> {
    const Node& source = *tensor.node;
    if (FeedIndex(source) >= 0) return MovedTo(where, context->input(FeedIndex(source)));
    Tensor value = values[source.id()];
    if (--reads_left[source.id()] == 0) values[source.id()] = Tensor();
    if (source.constant() != nullptr) {
      TF_ASSIGN_OR_RETURN(value, source.constant()->LoadOnce());
    }
    return MovedTo(where, value);
  };

  for (const Node* member : body.graph.nodes()) {
    OpKernel* const kernel = unfused_[member->id()].get();
    if (kernel == nullptr) continue;
    std::vector<Tensor> inputs;
    for (int i = 0; i < member->num_inputs(); ++i) {
      StatusOr<Tensor> input = read(member->input(i), kernel->input_gpu(i));
      TF_RETURN_IF_ERROR(errors::WithContext(input.status(), *member));
      inputs.push_back(*std::move(input));
    }
    StatusOr<std::vector<Tensor>> outputs =
        RunKernel(kernel, std::move(inputs), StepOf(context).buffer_pool());
    if (!outputs.ok() && UnfusedOf(*member->info()) != nullptr) return outputs.status();
    TF_RETURN_IF_ERROR(errors::WithContext(outputs.status(), *member));
    values[member->id()] = std::move(outputs->front());
  }
  StatusOr<Tensor> result = read(body.results->input(0), output_gpu(0));
  TF_RETURN_IF_ERROR(errors::WithContext(result.status(), node()));
  context->set_output(0, *std::move(result));
  return OkStatus();
}

}  // namespace graphrun
