// Holds back what a plugin registers while it loads, so that a faulty one changes nothing.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_

#include <functional>
#include <string>
#include <vector>

#include "runtime/registry/custom_type.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/op.h"

namespace graphrun {

struct PendingRegistrations {
  // Gradients have a registry in a later layer.
  struct Gradient {
    std::string op;
    bool is_taken = false;
    std::function<void()> commit;
  };

  // Where the calling thread's registrations go. Null means into the registries.
  static PendingRegistrations*& Current();

  std::vector<OpDefBuilder> ops;
  std::vector<KernelDef> kernels;
  std::vector<Gradient> gradients;
  std::vector<CustomType> types;
};

// As FindOp and RegisteredOpNames, but they load no module.
StatusOr<const RegisteredOp*> FindLoadedOp(std::string_view name);
std::vector<std::string> LoadedOpNames();

// These undo a registration. What look-ups have given stays valid.
void WithdrawOp(std::string_view name);
void WithdrawKernel(const KernelDef& kernel);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_
