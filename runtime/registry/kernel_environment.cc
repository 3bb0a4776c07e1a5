#include "runtime/registry/kernel_environment.h"

#include <utility>

#include "runtime/core/exceptions.h"
#include "runtime/registry/resource_mgr.h"

namespace graphrun {
namespace {

// One entry of the store, so that no name that a plugin chooses leads to any of the others.
ResourceMgr* ResourcesOfPlugins(ResourceStore* store) {
  return store == nullptr ? nullptr : store->LookupOrCreate<ResourceMgr>("", "").get();
}

}  // namespace

Env* EnvWithoutFiles() {
  static auto* const none = new Env(FileAccess());
  return none;
}

KernelConstruction::KernelConstruction(NodeInfoPtr node, const KernelEnvironment& environment,
                                       const KernelDef* def)
    : OpKernelConstruction(std::move(node), def,
                           {.graph_def_version = environment.graph_def_version,
                            .resources = ResourcesOfPlugins(environment.resources),
                            .env = environment.env,
                            .gpu = environment.gpu}),
      environment_(environment) {}

StatusOr<std::unique_ptr<OpKernel>> CreateKernel(const KernelDef& def, NodeInfoPtr node,
                                                 const KernelEnvironment& environment) {
  KernelConstruction construction(std::move(node), environment, &def);
  std::unique_ptr<OpKernel> kernel;
  try {
    kernel.reset(def.factory(&construction));
  } catch (...) {
    construction.SetStatus(errors::FromCurrentException());
  }
  TF_RETURN_IF_ERROR(errors::WithContext(construction.status(), *construction.node()));
  return kernel;
}

}  // namespace graphrun
