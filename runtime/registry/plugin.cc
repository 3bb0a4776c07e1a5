#include "runtime/registry/plugin.h"

#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "runtime/core/exceptions.h"
#include "runtime/registry/plugin_abi.h"
#include "runtime/registry/plugin_checks.h"

namespace graphrun {
namespace {

// In a program that links graphrun statically, a plugin would bring a second copy with it.
Status CheckSharesThisRegistry(const SharedObject& plugin) {
  for (const std::string& name : plugin.needed_libraries) {
    if (!name.starts_with("libgraphrun.so")) continue;
    void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    void* const theirs = library != nullptr ? dlsym(library, "graphrun_abi_version") : nullptr;
    if (theirs == reinterpret_cast<void*>(&graphrun_abi_version)) continue;
    return errors::FailedPrecondition(
        "it uses another copy of graphrun than this program does; link the program with the shared "
        "library, or link the op's sources into it");
  }
  return OkStatus();
}

Status Commit(const PendingRegistrations& pending) {
  TF_RETURN_IF_ERROR(CheckRegistrations(pending));
  for (const CustomType& type : pending.types) RegisterCustomType(type);
  for (const OpDefBuilder& builder : pending.ops) RegisterOp(builder);
  for (const KernelDef& kernel : pending.kernels) RegisterKernel(kernel);
  for (const PendingRegistrations::Gradient& gradient : pending.gradients) gradient.commit();
  return OkStatus();
}

Status CheckAndOpen(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const SharedObject binary, ReadSharedObject(path));
  TF_RETURN_IF_ERROR(CheckPluginBinary(binary));
  TF_RETURN_IF_ERROR(CheckSharesThisRegistry(binary));
  // Without a slash, dlopen would search the system's folders instead.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;

  static std::mutex mutex;
  static auto* const results = new std::map<void*, Status>;
  const std::lock_guard lock(mutex);

  PendingRegistrations pending;
  PendingRegistrations::Current() = &pending;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  PendingRegistrations::Current() = nullptr;
  if (library == nullptr) return errors::InvalidArgument(dlerror());
  // A library's registrations run only when it is first opened, and it is never closed.
  const auto [result, is_new] = results->try_emplace(library);
  if (is_new) result->second = Commit(pending);
  return result->second;
}

}  // namespace

PendingRegistrations*& PendingRegistrations::Current() {
  static thread_local PendingRegistrations* current = nullptr;
  return current;
}

Status LoadPlugin(const std::string& path) try {
  if (access(path.c_str(), F_OK) != 0) {
    return errors::NotFound("plugin '", path, "' does not exist");
  }
  return errors::WithContext(CheckAndOpen(path), "cannot load plugin '", path, "'");
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
