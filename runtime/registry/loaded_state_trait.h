// What freezing must know of resources that are neither variables nor tables.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LOADED_STATE_TRAIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LOADED_STATE_TRAIT_H_

namespace graphrun::trait {

// It uses what an initialiser has read from files, and what no graph can hold.
struct UsesLoadedState {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LOADED_STATE_TRAIT_H_
