// Finds where a y depends on an x by way of a variable, a table or other state, which no edge
// shows.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_ASSIGNMENTS_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_ASSIGNMENTS_H_

#include <utility>
#include <vector>

#include "runtime/gradients/activity.h"

namespace graphrun {

// The inputs, as a node and a position, through which state is read after something that follows an
// x has been assigned to it. A gradient that reaches one would have to go on into the assignment.
struct AssignedInputs {
  absl::flat_hash_map<std::pair<const Node*, int>, const Node*> assigners;
  std::vector<Output> state;  // The refs and handles that those inputs come from.
};

// A variable that is an x, and is assigned what follows from itself alone, does not count. Throws
// BuildError.
AssignedInputs FindAssignedInputs(const Graph& graph, const std::vector<Output>& xs,
                                  const Activity& activity);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_ASSIGNMENTS_H_
