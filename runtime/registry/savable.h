// Collects the SavedState of a session from its resources, and hands it out to those of another.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SAVABLE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SAVABLE_H_

#include <memory>
#include <vector>

#include "runtime/core/opaque_types.h"
#include "runtime/registry/resource_store.h"
#include "runtime/registry/saved_state.h"

namespace graphrun {

// A resource whose contents can be carried over. Both functions are thread-safe.
class Savable : public Resource {
 public:
  // Tensors that later changes leave alone. None while it has no contents.
  virtual StatusOr<std::vector<Tensor>> Save() = 0;

  // Gives a new resource what Save gave, which is not empty.
  virtual Status Load(const std::vector<Tensor>& tensors) = 0;
};

// Makes `resource` a part of the state that SaveState gives, and fills it the first time if
// LoadState has contents for it. Call it before each use of a resource that may be new.
Status TrackState(ResourceStore* resources, const StateKey& key, std::shared_ptr<Savable> resource);

StatusOr<SavedState> SaveState(ResourceStore* resources);

// For a session that has run nothing yet. Resources are made by the nodes that declare them, so
// each gets its contents when one of those first needs it.
Status LoadState(ResourceStore* resources, SavedState state);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SAVABLE_H_
