// State that a plugin keeps in the session, and the handles by which its nodes pass that on. The
// names are TensorFlow's. docs/custom-ops.md has an example.
//
// A `T** resource` receives a reference, which the caller gives up with Unref. A `T* resource`
// hands one over, even if the call fails.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_MGR_H_
#define GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_MGR_H_

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <typeindex>

#include "runtime/core/opaque_types.h"
#include "runtime/core/ref_counted.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Concurrent runs share a resource, so it guards its own contents.
class ResourceBase : public core::RefCounted {
 public:
  virtual std::string DebugString() const = 0;
  virtual int64_t MemoryUsed() const { return 0; }
};

// The resources that plugins have made in one session, by type, container and name. They last until
// they are deleted or the session ends. Variables and tables are not among them. Thread-safe.
class ResourceMgr {
 public:
  // An empty container stands for this one.
  const std::string& default_container() const { return default_container_; }

  // ALREADY_EXISTS if the name is taken.
  template <typename T>
  Status Create(const std::string& container, const std::string& name, T* resource) {
    return Insert(KeyOf(typeid(T), container, name), Reference(resource));
  }

  // NOT_FOUND if there is none.
  template <typename T>
  Status Lookup(const std::string& container, const std::string& name, T** resource) const {
    TF_ASSIGN_OR_RETURN(Reference found, Find(KeyOf(typeid(T), container, name)));
    *resource = static_cast<T*>(found.release());
    return OkStatus();
  }

  // If there is none, `creator` makes one while other threads wait. If it fails, it must leave
  // nothing to be freed.
  template <typename T>
  Status LookupOrCreate(const std::string& container, const std::string& name, T** resource,
                        const std::function<Status(std::add_pointer_t<T>*)>& creator) {
    const std::lock_guard<std::recursive_mutex> lock(mutex_);
    if (Lookup(container, name, resource).ok()) return OkStatus();
    T* made = nullptr;
    TF_RETURN_IF_ERROR(creator(&made));
    TF_RETURN_IF_ERROR(Create(container, name, made));
    return Lookup(container, name, resource);
  }

  // Frees the name. Whoever has a reference can go on using the resource. NOT_FOUND if there is
  // none.
  template <typename T>
  Status Delete(const std::string& container, const std::string& name) {
    return Erase(KeyOf(typeid(T), container, name));
  }

  // The same, for a handle from MakeResourceHandle.
  Status Delete(const ResourceHandle& handle);

 private:
  using Key = std::tuple<std::type_index, std::string, std::string>;
  using Reference = core::RefCountPtr<ResourceBase>;

  Key KeyOf(std::type_index type, const std::string& container, const std::string& name) const;
  Status Insert(const Key& key, Reference resource);
  StatusOr<Reference> Find(const Key& key) const;
  Status Erase(const Key& key);

  const std::string default_container_ = "localhost";
  mutable std::recursive_mutex mutex_;  // A creator may look up other resources.
  std::map<Key, Reference> resources_;
};

namespace resource_mgr_internal {
ResourceHandle NewHandle(std::type_index type, std::string container, std::string name);
Status CheckHandle(std::type_index type, const ResourceHandle& handle);
ResourceHandle HandleOfNode(std::type_index type, const NodeInfo& node);
}  // namespace resource_mgr_internal

// A handle is the type and the name of a resource, which need not exist yet. `Context` is
// OpKernelContext or OpKernelConstruction.
template <typename T, typename Context>
ResourceHandle MakeResourceHandle(Context* /*context*/, const std::string& container,
                                  const std::string& name) {
  return resource_mgr_internal::NewHandle(typeid(T), container, name);
}

// The first element of an input of dtype DT_RESOURCE. Where there is none, the short form ends the
// kernel with the error that the others return.
const ResourceHandle& HandleFromInput(OpKernelContext* context, int input);
Status HandleFromInput(OpKernelContext* context, int input, ResourceHandle* handle);
Status HandleFromInput(OpKernelContext* context, std::string_view input, ResourceHandle* handle);

// The functions of ResourceMgr, for a handle. That of anything but a T is INVALID_ARGUMENT.

template <typename T>
Status CreateResource(OpKernelContext* context, const ResourceHandle& handle, T* resource) {
  core::RefCountPtr<T> owned(resource);
  TF_RETURN_IF_ERROR(resource_mgr_internal::CheckHandle(typeid(T), handle));
  return context->resource_manager()->Create(handle.container(), handle.name(), owned.release());
}

template <typename T>
Status LookupResource(OpKernelContext* context, const ResourceHandle& handle, T** resource) {
  TF_RETURN_IF_ERROR(resource_mgr_internal::CheckHandle(typeid(T), handle));
  return context->resource_manager()->Lookup(handle.container(), handle.name(), resource);
}

template <typename T>
Status LookupResource(OpKernelContext* context, const ResourceHandle& handle,
                      core::RefCountPtr<T>* resource) {
  T* found = nullptr;
  TF_RETURN_IF_ERROR(LookupResource(context, handle, &found));
  resource->reset(found);
  return OkStatus();
}

template <typename T>
Status LookupOrCreateResource(OpKernelContext* context, const ResourceHandle& handle, T** resource,
                              const std::function<Status(std::add_pointer_t<T>*)>& creator) {
  TF_RETURN_IF_ERROR(resource_mgr_internal::CheckHandle(typeid(T), handle));
  return context->resource_manager()->LookupOrCreate(handle.container(), handle.name(), resource,
                                                     creator);
}

template <typename T>
Status LookupOrCreateResource(OpKernelContext* context, const ResourceHandle& handle,
                              core::RefCountPtr<T>* resource,
                              const std::function<Status(std::add_pointer_t<T>*)>& creator) {
  T* found = nullptr;
  TF_RETURN_IF_ERROR(LookupOrCreateResource(context, handle, &found, creator));
  resource->reset(found);
  return OkStatus();
}

template <typename T>
Status DeleteResource(OpKernelContext* context, const ResourceHandle& handle) {
  TF_RETURN_IF_ERROR(resource_mgr_internal::CheckHandle(typeid(T), handle));
  return context->resource_manager()->Delete(handle);
}

// The kernel of an op that gives the handle of the T that its attrs `container` and `shared_name`
// name. Without a shared name it takes the node's.
template <typename T>
class ResourceHandleOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    context->set_output(0, Tensor::Scalar(resource_mgr_internal::HandleOfNode(typeid(T), node())));
  }
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_MGR_H_
