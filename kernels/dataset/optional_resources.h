// The handles by which datasets can share seeds or a cache. One that is given a dummy has its own.
#ifndef GRAPHRUN_KERNELS_DATASET_OPTIONAL_RESOURCES_H_
#define GRAPHRUN_KERNELS_DATASET_OPTIONAL_RESOURCES_H_

#include "kernels/dataset/dataset_op.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::datasets {

inline Status NewDummyHandle(OpCall& call) {
  call.ReturnHandle(nullptr);
  return OkStatus();
}

inline bool IsDummyHandle(const Tensor& handle) {
  return handle.NumElements() == 1 && handle.data<ResourceHandle>()->resource() == nullptr;
}

// The resource lasts as long as a handle or a dataset has it, so this only checks its kind.
template <typename T>
Status DeleteHandle(OpCall& call) {
  const Tensor& handle = call.tensor("handle");
  if (IsDummyHandle(handle)) return OkStatus();
  return ResourceOf<T>(handle).status();
}

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_OPTIONAL_RESOURCES_H_
