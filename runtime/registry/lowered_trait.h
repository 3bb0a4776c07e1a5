// The trait of an op that is only another spelling of some others. See runtime/graph/lowering.h.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_

#include <string_view>
#include <vector>

#include "runtime/registry/node_info.h"

namespace graphrun {

struct KnownInputs;

namespace trait {

// A node is loaded as a call of the function that does the same, so the op needs no kernel, shape
// function or gradient. A node for which there is none stays, and fails the runs that need it.
struct Lowered {
  // `known` is null unless it `is_late`.
  StatusOr<NameAttrList> (*function_for)(const NodeInfo& node, const KnownInputs* known);

  // The function depends on the inputs, so the node stays until enough is known of them.
  bool is_late = false;

  // The integer inputs whose values may shape that function.
  std::vector<std::string_view> fixed_inputs;
};

}  // namespace trait

inline bool IsLoweredLate(const NodeInfo& node) {
  const auto* lowered = node.trait<trait::Lowered>();
  return lowered != nullptr && lowered->is_late;
}

// The name of the kernel that serves all such nodes.
inline constexpr char kLateLoweringKernel[] = "_LoweredLate";

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LOWERED_TRAIT_H_
