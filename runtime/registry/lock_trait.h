// What plans must know of critical sections.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LOCK_TRAIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LOCK_TRAIT_H_

namespace graphrun::trait {

// It locks the mutex at input 0 until the last use of its output. So a plan finishes one such
// section before it starts the next, and reads variables when their nodes run and no earlier.
struct Locks {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LOCK_TRAIT_H_
