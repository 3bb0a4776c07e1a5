// Turns a v1 loop into a While, so that only the functional form needs differentiating.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_LIFT_LOOP_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_LIFT_LOOP_H_

#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// `nodes` are one of FindOutermostLoops. Its Exits become Identity nodes of the While's outputs,
// and the loops within it stay as they are, in the body. The graph has to be pruned afterwards.
//
// UNIMPLEMENTED for a loop that assigns to ref variables, or that is not laid out as tf.while_loop
// does it.
Status LiftLoop(Graph* graph, const std::vector<const Node*>& nodes,
                const std::vector<int>& depths);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_LIFT_LOOP_H_
