#include <algorithm>
#include <memory>
#include <mutex>

#include "runtime/core/name_map.h"
#include "runtime/registry/modules.h"
#include "runtime/registry/op.h"
#include "runtime/registry/pending_registrations.h"

namespace graphrun {
namespace {

struct Entry {
  explicit Entry(const OpDefBuilder& builder) : builder(builder) {}

  OpDefBuilder builder;
  std::unique_ptr<StatusOr<RegisteredOp>> parsed;  // Most ops never are.
  Status clash;
};

struct Registry {
  std::mutex mutex;
  NameMap<std::unique_ptr<Entry>> entries;
  std::vector<std::unique_ptr<Entry>> withdrawn;
};

Registry& Ops() {
  static auto* const registry = new Registry;
  return *registry;
}

}  // namespace

bool RegisterOp(const OpDefBuilder& builder) {
  if (PendingRegistrations* pending = PendingRegistrations::Current()) {
    pending->ops.push_back(builder);
    return true;
  }
  auto entry = std::make_unique<Entry>(builder);
  const std::string_view name = entry->builder.name();
  Registry& registry = Ops();
  const std::lock_guard lock(registry.mutex);
  const auto [place, is_new] = registry.entries.try_emplace(name, std::move(entry));
  if (!is_new) {
    place->second->clash = errors::AlreadyExists(builder, " repeats ", place->second->builder);
  }
  return true;
}

void WithdrawOp(std::string_view name) {
  Registry& registry = Ops();
  const std::lock_guard lock(registry.mutex);
  registry.withdrawn.push_back(std::move(registry.entries.at(name)));
  registry.entries.erase(name);
}

StatusOr<const RegisteredOp*> FindLoadedOp(std::string_view name) {
  Registry& registry = Ops();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.entries.find(name);
  if (found == registry.entries.end()) return nullptr;
  Entry& entry = *found->second;
  TF_RETURN_IF_ERROR(entry.clash);
  if (!entry.parsed)
    entry.parsed = std::make_unique<StatusOr<RegisteredOp>>(entry.builder.Finalize());
  TF_RETURN_IF_ERROR(entry.parsed->status());
  return &**entry.parsed;
}

StatusOr<const RegisteredOp*> FindOp(std::string_view name) {
  TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindLoadedOp(name));
  // A plugin that is being opened holds the lock that loading a module takes.
  if (op != nullptr || PendingRegistrations::Current() != nullptr) return op;
  LoadModuleWithOp(name).IgnoreError();  // The run that needs the op says why.
  return FindLoadedOp(name);
}

std::vector<std::string> RegisteredOpNames() {
  LoadAllModules();
  return LoadedOpNames();
}

std::vector<std::string> LoadedOpNames() {
  Registry& registry = Ops();
  const std::lock_guard lock(registry.mutex);
  std::vector<std::string> names;
  for (const auto& [name, entry] : registry.entries) names.emplace_back(name);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace graphrun
