#include "runtime/registry/resource_handle.h"

namespace graphrun {

Tensor MakeHandle(std::shared_ptr<Resource> resource, std::string container, std::string name) {
  return Tensor::Scalar(ResourceHandle{std::move(container), std::move(name), std::move(resource)});
}

Tensor MakeStringHandle(const std::string& container, const std::string& name) {
  return Tensor::FromValues<tstring>({2}, {container, name});
}

namespace resource_handle_internal {

StatusOr<const ResourceHandle*> SingleHandle(const Tensor& handle, std::string_view kind) {
  if (handle.dtype() == DT_RESOURCE && handle.NumElements() > 0) {
    return handle.data<ResourceHandle>();
  }
  return errors::InvalidArgument("expected the handle of a ", kind, ", found a tensor ", handle);
}

Status WrongResource(std::string_view name, std::string_view kind) {
  return errors::InvalidArgument("the handle '", name, "' refers to no ", kind);
}

Status CheckStringHandle(const Tensor& handle, std::string_view kind) {
  if (handle.NumElements() == 2) return OkStatus();
  return errors::InvalidArgument("the handle of a ", kind, " has two strings, found a tensor ",
                                 handle);
}

}  // namespace resource_handle_internal
}  // namespace graphrun
