#include "runtime/graph/op_patterns.h"

#include "absl/algorithm/container.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {

bool RestoresCheckpoint(const Node& node) {
  const auto* use = node.trait<trait::Checkpoint>();
  return use != nullptr && *use == trait::Checkpoint::kRestores;
}

bool PassesOnInput(const Node& node, int input) {
  if (!node.is_known()) return false;
  if (node.control_flow() == ControlFlow::kMerge) return true;
  if (node.control_flow() != ControlFlow::kNone) return input == 0;
  if (node.trait<trait::ForwardsInputs>() != nullptr) return true;
  if (const auto* passes = node.trait<trait::PassesOn>())
    return absl::c_linear_search(passes->inputs, input);
  const std::string& moved = node.info()->registration->moved_input;
  if (moved.empty()) return false;
  const ArgRange range = node.info()->InputRange(moved).value();
  return range.begin <= input && input < range.end;
}

}  // namespace graphrun
