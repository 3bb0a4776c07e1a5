// The trait of an op that is only another spelling of some others. See runtime/graph/lowering.h.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_

#include "runtime/registry/node_info.h"

namespace graphrun::trait {

// A node is loaded as a call of the function that does the same, so the op needs no kernel, shape
// function or gradient. A node for which there is none stays, and fails the runs that need it.
struct Lowered {
  StatusOr<NameAttrList> (*function_for)(const NodeInfo& node);
};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_
