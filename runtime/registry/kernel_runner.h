// Runs one kernel on given tensors, outside any plan.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_KERNEL_RUNNER_H_
#define GRAPHRUN_RUNTIME_REGISTRY_KERNEL_RUNNER_H_

#include <vector>

#include "runtime/core/buffer_pool.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The kernel has no ref arguments. It may write over an input that nothing but `inputs` holds. The
// error does not name the node.
StatusOr<std::vector<Tensor>> RunKernel(OpKernel* kernel, std::vector<Tensor> inputs,
                                        BufferPool* buffers);

// Constructs the kernel of `node`, with state of its own, and runs it once: on the CPU, unless the
// first input is on a GPU. A host tensor above `max_tensor_bytes` makes it fail. Errors name the
// node.
StatusOr<std::vector<Tensor>> EvaluateNode(const NodeInfoPtr& node, std::vector<Tensor> inputs,
                                           int graph_def_version = kGraphDefVersion,
                                           size_t max_tensor_bytes = SIZE_MAX);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_KERNEL_RUNNER_H_
