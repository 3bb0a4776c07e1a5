#include "runtime/registry/kernel_runner.h"

#include "runtime/core/float_mode.h"
#include "runtime/core/weight_cache.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/resource_store.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

StatusOr<std::vector<Tensor>> RunKernel(OpKernel* kernel, std::vector<Tensor> inputs,
                                        BufferPool* buffers) {
  const ScopedFloatMode float_mode(KernelFloatMode());
  const int input_count = static_cast<int>(inputs.size());
  std::vector<Slot> slots(input_count + kernel->num_outputs());
  std::vector<InputBinding> bindings;
  for (int i = 0; i < input_count; ++i) {
    slots[i].tensor = std::move(inputs[i]);
    bindings.push_back({i, /*is_last_use=*/true});
  }
  Slot* const output_slots = slots.data() + input_count;
  RunState run{buffers};
  StepContext context(kernel, slots.data(), bindings, output_slots, &run);
  context.ExpectResults();
  TF_RETURN_IF_ERROR(context.Invoke());

  std::vector<Tensor> outputs;
  for (int i = 0; i < kernel->num_outputs(); ++i) {
    if (!output_slots[i].tensor.IsInitialized()) {
      return errors::Internal("the kernel did not set output ", i);
    }
    outputs.push_back(std::move(output_slots[i].tensor));
  }
  for (int i = 0; i < input_count; ++i) buffers->Recycle(&slots[i].tensor);
  return outputs;
}

StatusOr<std::vector<Tensor>> EvaluateNode(const NodeInfoPtr& node, std::vector<Tensor> inputs,
                                           int graph_def_version, size_t max_tensor_bytes) {
  Gpu* const gpu = inputs.empty() ? nullptr : inputs.front().gpu();
  const StatusOr<const KernelDef*> def =
      FindKernel(*node, gpu != nullptr ? DEVICE_GPU : DEVICE_CPU);
  TF_RETURN_IF_ERROR(errors::WithContext(def.status(), *node));
  ResourceStore resources;
  WeightCache weights;
  const KernelEnvironment environment{.resources = &resources,
                                      .weights = &weights,
                                      .graph_def_version = graph_def_version,
                                      .gpu = gpu};
  TF_ASSIGN_OR_RETURN(const std::unique_ptr<OpKernel> kernel,
                      CreateKernel(**def, node, environment));
  BufferPool buffers(HostAllocator(), max_tensor_bytes);
  StatusOr<std::vector<Tensor>> outputs = RunKernel(kernel.get(), std::move(inputs), &buffers);
  TF_RETURN_IF_ERROR(errors::WithContext(outputs.status(), *node));
  for (Tensor& output : *outputs) {
    if (!IsInArena(output)) continue;
    TF_ASSIGN_OR_RETURN(output, output.DeepCopy());
  }
  return outputs;
}

}  // namespace graphrun
