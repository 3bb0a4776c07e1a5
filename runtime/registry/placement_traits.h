// What an op can declare for the choice of its device and of its arguments' memory.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_PLACEMENT_TRAITS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_PLACEMENT_TRAITS_H_

namespace graphrun::trait {

// It hands on a list of tensors of any dtypes, which HostMemory cannot tell apart. On a GPU, its
// floats are in that one's memory and all else is on the host.
struct HandsOnLists {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_PLACEMENT_TRAITS_H_
