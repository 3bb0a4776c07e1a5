// Ops that say where or when something runs. Neither changes a result, so they are lowered.
#include <algorithm>

#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

// A branch that is written for the CPU runs on any device, so it is always the one.
std::vector<Value> LowerDeviceIndex(Lowering& node) {
  const absl::Span<const std::string> names = node.attr("device_names").strings();
  const auto index = static_cast<int32>(std::ranges::find(names, "CPU") - names.begin());
  return {node.builder().Constant(Tensor::Scalar(index))};
}

REGISTER_OP("DeviceIndex")
    .Output("index: int32")
    .Attr("device_names: list(string)")
    .SetIsStateful()
    .Trait(LoweredBy<LowerDeviceIndex>());

// TensorFlow would join the inputs of concurrent runs into one batch. Here each is its own.
REGISTER_OP("BatchFunction")
    .Input("in_tensors: Tin")
    .Input("captured_tensors: Tcaptured")
    .Output("out_tensors: Tout")
    .Attr("f: func")
    .Attr("num_batch_threads: int")
    .Attr("max_batch_size: int")
    .Attr("batch_timeout_micros: int")
    .Attr("max_enqueued_batches: int = 10")
    .Attr("allowed_batch_sizes: list(int) = []")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .Attr("batching_queue: string = ''")
    .Attr("low_priority_max_batch_size: int = 0")
    .Attr("low_priority_batch_timeout_micros: int = 0")
    .Attr("low_priority_allowed_batch_sizes: list(int) = []")
    .Attr("low_priority_max_enqueued_batches: int = 0")
    .Attr(
        "mixed_priority_policy: {'low_priority_padding_with_max_batch_size', "
        "'low_priority_padding_with_next_allowed_batch_size', 'priority_isolation', "
        "'priority_merge'} = 'low_priority_padding_with_max_batch_size'")
    .Attr(
        "batch_padding_policy: {'PAD_UP', 'BATCH_DOWN', 'MINIMIZE_TPU_COST_PER_REQUEST'} = "
        "'PAD_UP'")
    .Attr("Tin: list(type) >= 1")
    .Attr("Tcaptured: list(type) >= 0")
    .Attr("Tout: list(type) >= 1")
    .Attr("enable_large_batch_splitting: bool = false")
    .Attr("enable_priority_aware_batch_scheduler: bool = false")
    .Attr("enable_priority_aware_batch_scheduler_resplit: bool = false")
    .Attr("per_criticality_batch_timeout_micros: list(int) = []")
    .Attr("enable_batching_task_lazy_cancellation: bool = false")
    .Attr("num_warmup_batch_threads: int = 0")
    .Trait(trait::Lowered{[](const NodeInfo& node, const KnownInputs*) -> StatusOr<NameAttrList> {
      return node.attrs.at("f").func();
    }});

}  // namespace
}  // namespace graphrun::build
