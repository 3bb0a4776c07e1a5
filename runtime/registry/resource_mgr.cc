#include "runtime/registry/resource_mgr.h"

#include <atomic>
#include <utility>

#include "runtime/registry/resource_handle.h"

namespace graphrun {
namespace {

// What a plugin's handle holds in place of its resource.
struct PluginResourceType final : Resource {
  explicit PluginResourceType(std::type_index type) : type(type) {}

  const std::type_index type;
};

const PluginResourceType* PluginTypeOf(const ResourceHandle& handle) {
  return dynamic_cast<const PluginResourceType*>(handle.resource());
}

Status NoSuchResource(std::string_view name) {
  return errors::NotFound("the resource '", name,
                          "' does not exist; run the op that creates it first");
}

StatusOr<const ResourceHandle*> FirstHandleOf(const Tensor& input) {
  return resource_handle_internal::SingleHandle(input, "resource");
}

}  // namespace

Status ResourceMgr::Delete(const ResourceHandle& handle) {
  const PluginResourceType* const declared = PluginTypeOf(handle);
  if (declared == nullptr) {
    return resource_handle_internal::WrongResource(handle.name(), "resource of a plugin");
  }
  return Erase(KeyOf(declared->type, handle.container(), handle.name()));
}

ResourceMgr::Key ResourceMgr::KeyOf(std::type_index type, const std::string& container,
                                    const std::string& name) const {
  return {type, container.empty() ? default_container_ : container, name};
}

Status ResourceMgr::Insert(const Key& key, Reference resource) {
  const auto& [type, container, name] = key;
  if (resource == nullptr) return errors::Internal("the new resource '", name, "' is null");
  const std::lock_guard lock(mutex_);
  if (resources_.try_emplace(key, std::move(resource)).second) return OkStatus();
  return errors::AlreadyExists("the resource '", name, "' exists already");
}

StatusOr<ResourceMgr::Reference> ResourceMgr::Find(const Key& key) const {
  const auto& [type, container, name] = key;
  const std::lock_guard lock(mutex_);
  const auto found = resources_.find(key);
  if (found == resources_.end()) return NoSuchResource(name);
  found->second->Ref();
  return Reference(found->second.get());
}

Status ResourceMgr::Erase(const Key& key) {
  const auto& [type, container, name] = key;
  const std::lock_guard lock(mutex_);
  // The resource's destructor may delete others, so it runs once the map is whole again.
  return resources_.extract(key).empty() ? NoSuchResource(name) : OkStatus();
}

namespace resource_mgr_internal {

ResourceHandle NewHandle(std::type_index type, std::string container, std::string name) {
  return {std::move(container), std::move(name), std::make_shared<PluginResourceType>(type)};
}

Status CheckHandle(std::type_index type, const ResourceHandle& handle) {
  const PluginResourceType* const declared = PluginTypeOf(handle);
  if (declared != nullptr && declared->type == type) return OkStatus();
  return resource_handle_internal::WrongResource(handle.name(),
                                                 "resource of the type that this op takes");
}

ResourceHandle HandleOfNode(std::type_index type, const NodeInfo& node) {
  static std::atomic<uint64_t> anonymous_count = 0;
  std::string name = node.attrs.at("shared_name").s();
  if (name.empty()) name = node.name;
  if (name == kAnonymousName) name = StrCat("_Anonymous", anonymous_count++);
  return NewHandle(type, node.attrs.at("container").s(), std::move(name));
}

}  // namespace resource_mgr_internal

const ResourceHandle& HandleFromInput(OpKernelContext* context, int input) {
  return *OrThrow(FirstHandleOf(context->input(input)));
}

Status HandleFromInput(OpKernelContext* context, int input, ResourceHandle* handle) {
  TF_ASSIGN_OR_RETURN(const ResourceHandle* first, FirstHandleOf(context->input(input)));
  *handle = *first;
  return OkStatus();
}

Status HandleFromInput(OpKernelContext* context, std::string_view input, ResourceHandle* handle) {
  const Tensor* tensor = nullptr;
  TF_RETURN_IF_ERROR(context->input(input, &tensor));
  TF_ASSIGN_OR_RETURN(const ResourceHandle* first, FirstHandleOf(*tensor));
  *handle = *first;
  return OkStatus();
}

}  // namespace graphrun
