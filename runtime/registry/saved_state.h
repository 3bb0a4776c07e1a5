// Carries the variables, tables and seeded random streams of one session over to another.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor.h"

namespace graphrun {

class ResourceMgr;

// The kind of a resource, its container and its name.
using StateKey = std::tuple<std::string, std::string, std::string>;

// In host memory. Pickles store it, so keys and tensors must keep their meaning.
using SavedState = std::map<StateKey, std::vector<Tensor>>;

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
Status TrackState(ResourceMgr* resources, const StateKey& key, std::shared_ptr<Savable> resource);

StatusOr<SavedState> SaveState(ResourceMgr* resources);

// For a session that has run nothing yet. Resources are made by the nodes that declare them, so
// each gets its contents when one of those first needs it.
Status LoadState(ResourceMgr* resources, SavedState state);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_
