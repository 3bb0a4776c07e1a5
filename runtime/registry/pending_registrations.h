// Holds back what a plugin registers while it loads, so that a faulty one changes nothing.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_

#include <vector>

#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/op.h"

namespace graphrun {

struct PendingRegistrations {
  // Where the calling thread's registrations go. Null means into the registries.
  static PendingRegistrations*& Current() {
    static thread_local PendingRegistrations* current = nullptr;
    return current;
  }

  std::vector<OpDefBuilder> ops;
  std::vector<KernelDef> kernels;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_PENDING_REGISTRATIONS_H_
