#include "runtime/registry/savable.h"

#include "runtime/registry/lending.h"

namespace graphrun {
namespace {

struct TrackedState {
  static std::shared_ptr<TrackedState> Of(ResourceStore* resources) {
    return resources->LookupOrCreate<TrackedState>("", "");
  }

  std::mutex mutex;
  std::map<StateKey, std::shared_ptr<Savable>> live;
  SavedState waiting;  // Loaded, but not needed so far.
};

}  // namespace

Status TrackState(ResourceStore* resources, const StateKey& key,
                  std::shared_ptr<Savable> resource) {
  const std::shared_ptr<TrackedState> tracked = TrackedState::Of(resources);
  const std::lock_guard lock(tracked->mutex);
  if (const auto found = tracked->waiting.find(key); found != tracked->waiting.end()) {
    const auto& [kind, container, name] = key;
    TF_RETURN_IF_ERROR(
        errors::WithContext(resource->Load(found->second), "the saved ", kind, " '", name, "'"));
    tracked->waiting.erase(found);
  }
  tracked->live.try_emplace(key, std::move(resource));
  return OkStatus();
}

StatusOr<SavedState> SaveState(ResourceStore* resources) {
  const std::shared_ptr<TrackedState> tracked = TrackedState::Of(resources);
  const std::lock_guard lock(tracked->mutex);
  SavedState state = tracked->waiting;
  for (const auto& [key, resource] : tracked->live) {
    TF_ASSIGN_OR_RETURN(std::vector<Tensor> tensors, resource->Save());
    if (!tensors.empty()) state[key] = std::move(tensors);
  }
  return state;
}

Status LoadState(ResourceStore* resources, SavedState state) {
  std::erase_if(state, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [key, tensors] : state) {
    for (Tensor& tensor : tensors) {
      TF_ASSIGN_OR_RETURN(tensor, Kept(tensor));
    }
  }
  const std::shared_ptr<TrackedState> tracked = TrackedState::Of(resources);
  const std::lock_guard lock(tracked->mutex);
  if (!tracked->live.empty()) {
    return errors::FailedPrecondition("only a session that has run nothing can take saved state");
  }
  tracked->waiting = std::move(state);
  return OkStatus();
}

}  // namespace graphrun
