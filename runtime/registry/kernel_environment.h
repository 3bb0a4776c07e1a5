// The runtime's side of OpKernelConstruction: all that a session offers its built-in kernels.
// Plugins do not see it.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_KERNEL_ENVIRONMENT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_KERNEL_ENVIRONMENT_H_

#include <memory>

#include "runtime/core/env.h"
#include "runtime/core/warning.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/resource_store.h"

namespace graphrun {

class FunctionHost;
class PlanCompiler;
class WeightCache;

// It may touch no file.
Env* EnvWithoutFiles();

// What the kernels of one session share. It outlives them.
struct KernelEnvironment {
  ResourceStore* resources = nullptr;
  WeightCache* weights = nullptr;
  int graph_def_version = kGraphDefVersion;
  Env* env = EnvWithoutFiles();
  PlanCompiler* compiler = nullptr;  // For the kernels that run loops and functions.
  Gpu* gpu = nullptr;
  const PrintHandler* print = nullptr;  // Null or empty for the standard streams.
  FunctionHost* functions = nullptr;    // For datasets. Null outside a session.
};

class KernelConstruction final : public OpKernelConstruction {
 public:
  KernelConstruction(NodeInfoPtr node, const KernelEnvironment& environment,
                     const KernelDef* def = nullptr);

  const KernelEnvironment& environment() const { return environment_; }

 private:
  const KernelEnvironment& environment_;
};

// For built-in kernels. There is no other kind of construction.
inline const KernelEnvironment& EnvironmentOf(const OpKernelConstruction* context) {
  return static_cast<const KernelConstruction*>(context)->environment();
}

// Runs the constructor of the kernel that `def` registers. Errors name the node.
StatusOr<std::unique_ptr<OpKernel>> CreateKernel(const KernelDef& def, NodeInfoPtr node,
                                                 const KernelEnvironment& environment);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_KERNEL_ENVIRONMENT_H_
