#include "runtime/registry/modules.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

#include "runtime/registry/plugin.h"

namespace graphrun {
namespace {

struct OpOfModule {
  std::string_view op;
  std::string_view module;
};

constexpr OpOfModule kOpsOfModules[] = {
#include "graphrun/module_ops.inc"
};

std::string FolderOfThisLibrary() {
  Dl_info info{};
  if (dladdr(kOpsOfModules, &info) == 0) return {};
  return std::filesystem::path(info.dli_fname).parent_path();
}

std::atomic<std::string (*)()> folder_of_modules = FolderOfThisLibrary;

Status LoadModule(std::string_view name) {
  static std::mutex mutex;
  static auto* const results = new std::map<std::string_view, Status>;
  const std::lock_guard lock(mutex);
  const auto [result, is_first] = results->try_emplace(name);
  if (is_first) result->second = LoadPlugin(PathOfModule(name));
  return result->second;
}

}  // namespace

void SetFolderOfModules(std::string (*folder)()) { folder_of_modules = folder; }

std::string PathOfModule(std::string_view name) {
  return std::filesystem::path(folder_of_modules.load()()) / StrCat("libgraphrun_", name, ".so");
}

Status LoadModuleWithOp(std::string_view op) {
  const OpOfModule* const found = std::ranges::find(kOpsOfModules, op, &OpOfModule::op);
  return found == std::end(kOpsOfModules) ? OkStatus() : LoadModule(found->module);
}

std::string DescribeUnknownOp(std::string_view op) {
  const Status status = LoadModuleWithOp(op);
  return StrCat("unknown op ", op, status.ok() ? "" : StrCat(" (", status.message(), ")"));
}

void LoadAllModules() {
  for (const OpOfModule& each : kOpsOfModules) LoadModule(each.module).IgnoreError();
}

}  // namespace graphrun
