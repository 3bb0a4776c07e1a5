// The one annotation of a MaxPool that changes its result, and that builders and exports keep.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_STRICT_MAXIMUM_H_
#define GRAPHRUN_RUNTIME_REGISTRY_STRICT_MAXIMUM_H_

#include "runtime/registry/node_info.h"

namespace graphrun {

// With it, a maximum of floats is XLA's: it starts from minus infinity, and passes NaN on.
inline constexpr char kStrictMaximumAttr[] = "_strict_maximum";

inline bool HasStrictMaximum(const NodeInfo& node) {
  return node.attrs.Find(kStrictMaximumAttr) != nullptr;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_STRICT_MAXIMUM_H_
