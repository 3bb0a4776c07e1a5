// Making and following the tensors that stand for resources.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_HANDLE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_HANDLE_H_

#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor.h"
#include "runtime/registry/resource_store.h"

namespace graphrun {

// TensorFlow's `shared_name` for a node that stands for a new resource every time that it runs.
inline constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

// A DT_RESOURCE scalar that keeps `resource` alive.
Tensor MakeHandle(std::shared_ptr<Resource> resource, std::string container, std::string name);

// What stood for a resource before DT_RESOURCE did: the strings [container, name].
Tensor MakeStringHandle(const std::string& container, const std::string& name);

namespace resource_handle_internal {
StatusOr<const ResourceHandle*> SingleHandle(const Tensor& handle, std::string_view kind);
Status WrongResource(std::string_view name, std::string_view kind);
Status CheckStringHandle(const Tensor& handle, std::string_view kind);
}  // namespace resource_handle_internal

// The T that a DT_RESOURCE tensor refers to, which lives at least as long as the tensor. T derives
// from Resource and has a `kKind`, such as "variable", for errors.
template <typename T>
StatusOr<T*> ResourceOf(const Tensor& handle) {
  TF_ASSIGN_OR_RETURN(const ResourceHandle* element,
                      resource_handle_internal::SingleHandle(handle, T::kKind));
  if (T* resource = dynamic_cast<T*>(element->resource())) return resource;
  return resource_handle_internal::WrongResource(element->name(), T::kKind);
}

// The same for a handle of either kind. A string handle is looked up in `resources`.
template <typename T>
StatusOr<T*> ResourceOf(const Tensor& handle, ResourceStore* resources) {
  if (handle.dtype() != DT_STRING) return ResourceOf<T>(handle);
  TF_RETURN_IF_ERROR(resource_handle_internal::CheckStringHandle(handle, T::kKind));
  const tstring* const names = handle.data<tstring>();
  if (T* resource = resources->Lookup<T>(names[0], names[1]).get()) return resource;
  return resource_handle_internal::WrongResource(names[1], T::kKind);
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_HANDLE_H_
