#include "runtime/registry/plugin.h"

#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "runtime/registry/pending_registrations.h"

namespace graphrun {
namespace {

Status Validate(const PendingRegistrations& pending) {
  std::map<std::string, RegisteredOp> new_ops;
  for (const OpDefBuilder& builder : pending.ops) {
    TF_ASSIGN_OR_RETURN(RegisteredOp op, builder.Finalize());
    TF_ASSIGN_OR_RETURN(const RegisteredOp* existing, FindOp(builder.name()));
    if (existing != nullptr || !new_ops.emplace(builder.name(), std::move(op)).second) {
      return errors::AlreadyExists(builder, " is already registered");
    }
  }
  for (const KernelDef& kernel : pending.kernels) {
    TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp(kernel.op));
    if (const auto found = new_ops.find(kernel.op); found != new_ops.end()) op = &found->second;
    // The op itself may come with a later plugin.
    if (op != nullptr) TF_RETURN_IF_ERROR(kernel.Validate(op->def));
  }
  return OkStatus();
}

Status Commit(const PendingRegistrations& pending) {
  TF_RETURN_IF_ERROR(Validate(pending));
  for (const OpDefBuilder& builder : pending.ops) RegisterOp(builder);
  for (const KernelDef& kernel : pending.kernels) RegisterKernel(kernel);
  return OkStatus();
}

}  // namespace

Status LoadPlugin(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) {
    return errors::NotFound("plugin '", path, "' does not exist");
  }
  // Without a slash, dlopen would search the system's folders instead.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;

  static std::mutex mutex;
  static auto* const results = new std::map<void*, Status>;
  const std::lock_guard lock(mutex);

  PendingRegistrations pending;
  PendingRegistrations::Current() = &pending;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  PendingRegistrations::Current() = nullptr;
  if (library == nullptr) {
    return errors::InvalidArgument("cannot load plugin '", path, "': ", dlerror());
  }
  // A library's registrations run only when it is first opened, and it is never closed.
  const auto [result, is_new] = results->try_emplace(library);
  if (is_new) result->second = errors::WithContext(Commit(pending), "plugin '", path, "'");
  return result->second;
}

}  // namespace graphrun
