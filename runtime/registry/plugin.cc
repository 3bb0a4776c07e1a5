#include "runtime/registry/plugin.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "absl/functional/function_ref.h"
#include "runtime/core/exceptions.h"
#include "runtime/registry/plugin_abi.h"
#include "runtime/registry/plugin_checks.h"
#include "runtime/registry/scoped_plugins.h"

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

// A library's registrations run only when it is first opened, and it is never closed.
struct OpenedPlugin {
  PendingRegistrations registrations;
  std::optional<Status> loaded;  // Once LoadPlugin has been called for it.
};

std::mutex& PluginMutex() {
  static std::mutex mutex;
  return mutex;
}

Status CommitAllButGradients(const PendingRegistrations& pending) {
  TF_RETURN_IF_ERROR(CheckRegistrations(pending));
  for (const CustomType& type : pending.types) RegisterCustomType(type);
  // Kernels come first, so that another thread that finds an op can run it.
  for (const KernelDef& kernel : pending.kernels) RegisterKernel(kernel);
  for (const OpDefBuilder& builder : pending.ops) RegisterOp(builder);
  return OkStatus();
}

// The caller holds PluginMutex.
StatusOr<OpenedPlugin*> CheckAndOpen(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const SharedObject binary, ReadSharedObject(path));
  TF_RETURN_IF_ERROR(CheckPluginBinary(binary));
  TF_RETURN_IF_ERROR(CheckSharesThisRegistry(binary));
  // Without a slash, dlopen would search the system's folders instead.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;

  PendingRegistrations pending;
  PendingRegistrations::Current() = &pending;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  PendingRegistrations::Current() = nullptr;
  if (library == nullptr) return errors::InvalidArgument(dlerror());
  static auto* const opened = new std::map<void*, OpenedPlugin>;
  return &opened->try_emplace(library, OpenedPlugin{std::move(pending)}).first->second;
}

Status WithPlugin(const std::string& path, absl::FunctionRef<Status(OpenedPlugin&)> use) try {
  if (access(path.c_str(), F_OK) != 0) {
    return errors::NotFound("plugin '", path, "' does not exist");
  }
  const std::lock_guard lock(PluginMutex());
  const StatusOr<OpenedPlugin*> plugin = CheckAndOpen(path);
  return errors::WithContext(plugin.ok() ? use(**plugin) : Status(plugin.status()),
                             "cannot load plugin '", path, "'");
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace

PendingRegistrations*& PendingRegistrations::Current() {
  static thread_local PendingRegistrations* current = nullptr;
  return current;
}

Status LoadPlugin(const std::string& path) {
  return WithPlugin(path, [](OpenedPlugin& plugin) {
    if (plugin.loaded) return *plugin.loaded;
    plugin.loaded = CommitAllButGradients(plugin.registrations);
    if (!plugin.loaded->ok()) return *plugin.loaded;
    for (const auto& gradient : plugin.registrations.gradients) gradient.commit();
    return OkStatus();
  });
}

Status ScopedPlugins::Load(const std::string& path) {
  return WithPlugin(path, [this](OpenedPlugin& plugin) {
    if (plugin.loaded) return *plugin.loaded;
    if (std::ranges::count(loaded_, &plugin.registrations) > 0) return OkStatus();
    TF_RETURN_IF_ERROR(CommitAllButGradients(plugin.registrations));
    loaded_.push_back(&plugin.registrations);
    return OkStatus();
  });
}

ScopedPlugins::~ScopedPlugins() {
  const std::lock_guard lock(PluginMutex());
  for (const PendingRegistrations* plugin : loaded_) {
    for (const KernelDef& kernel : plugin->kernels) WithdrawKernel(kernel);
    for (const OpDefBuilder& builder : plugin->ops) WithdrawOp(builder.name());
  }
}

}  // namespace graphrun
