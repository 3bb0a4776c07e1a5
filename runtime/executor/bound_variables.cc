#include "runtime/executor/bound_variables.h"

#include <algorithm>

#include "runtime/registry/resource_store.h"

namespace graphrun {
namespace {

// Restless variables are looked at once in this many runs.
constexpr int64_t kRunsBetweenLooks = 16;

// Growing fourfold, it outlasts a turn of evaluation after a few plans. At its limit, planning is
// nothing beside the runs between two plans.
int64_t PatienceAfter(int broken_bindings) {
  if (broken_bindings < 2) return 0;
  return kRunsBetweenLooks << 2 * std::min(broken_bindings - 2, 5);
}

}  // namespace

BoundVariables::BoundVariables(ResourceStore* resources)
    : resources_(resources),
      writes_(resources->LookupOrCreate<WriteCounter>("", "writes", 0)),
      checked_writes_(writes_->load()) {}

std::optional<Constant> BoundVariables::ValueOf(const Node& declaration) {
  // A declaration that is at fault fails in its kernel.
  const std::shared_ptr<Variable> variable =
      VariableOf(*declaration.info(), resources_).value_or(nullptr);
  if (variable == nullptr) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] = entries_.try_emplace(variable);
  Entry& entry = found->second;
  if (!is_new) return entry.value;

  RefCell& cell = variable->cell;
  const std::lock_guard cell_lock(cell.mutex);
  entry.version = cell.version();
  const auto earlier = inherited_.find(variable);
  if (earlier != inherited_.end() && earlier->second.version == entry.version) {
    entry.quiet_runs = earlier->second.quiet_runs;
  }
  const int64_t patience = PatienceAfter(cell.broken_bindings());
  if (entry.quiet_runs < patience) {
    entry.patience = patience;
    has_restless_ = true;
    return std::nullopt;
  }
  cell.Watch(writes_);
  if (cell.has_value()) entry.value = cell.Bind(IsRefType(declaration.output(0).dtype()));
  return entry.value;
}

bool BoundVariables::StillServe() {
  const uint64_t writes = writes_->load(std::memory_order_acquire);
  if (writes != checked_writes_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    if (!AreUnchanged()) is_over_ = true;
    checked_writes_.store(writes, std::memory_order_release);
  }
  if (has_restless_.load(std::memory_order_relaxed) && ++runs_ % kRunsBetweenLooks == 0) {
    const std::lock_guard lock(mutex_);
    if (HasAnyCalmedDown()) is_over_ = true;
  }
  return !is_over_.load(std::memory_order_acquire);
}

std::unique_ptr<BoundVariables> BoundVariables::Successor() {
  auto successor = std::make_unique<BoundVariables>(resources_);
  const std::lock_guard lock(mutex_);
  for (const auto& [variable, entry] : entries_) {
    if (entry.patience > 0) successor->inherited_.emplace(variable, entry);
  }
  return successor;
}

bool BoundVariables::AreUnchanged() const {
  return std::ranges::all_of(entries_, [](const auto& item) {
    return item.second.patience > 0 || item.first->cell.version() == item.second.version;
  });
}

bool BoundVariables::HasAnyCalmedDown() {
  bool found = false;
  for (auto& [variable, entry] : entries_) {
    if (entry.patience == 0) continue;
    const uint64_t version = variable->cell.version();
    const bool is_quiet = std::exchange(entry.version, version) == version;
    entry.quiet_runs = is_quiet ? entry.quiet_runs + kRunsBetweenLooks : 0;
    found |= entry.quiet_runs >= entry.patience;
  }
  return found;
}

}  // namespace graphrun
