// The variables, tables and seeded random streams of a session, for another to go on from.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

// The kind of a resource, its container and its name.
using StateKey = std::tuple<std::string, std::string, std::string>;

// In host memory. Pickles store it, so keys and tensors must keep their meaning.
using SavedState = std::map<StateKey, std::vector<Tensor>>;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SAVED_STATE_H_
