// What a signature does not show of the ops from before resources had a dtype.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_HANDLE_TRAIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_HANDLE_TRAIT_H_

namespace graphrun::trait {

// A plain string among its inputs names state that it reads or writes.
struct TakesStringHandle {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_HANDLE_TRAIT_H_
