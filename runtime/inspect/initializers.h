// Finds the nodes that give a graph's variables and tables their first values.
#ifndef GRAPHRUN_RUNTIME_INSPECT_INITIALIZERS_H_
#define GRAPHRUN_RUNTIME_INSPECT_INITIALIZERS_H_

#include <vector>

#include "runtime/inspect/graph_view.h"

namespace graphrun {

// The nodes to run, in order and without feeds, before the state among `nodes` can be read. Where
// the graph groups them, as tf.global_variables_initializer does, the group stands for its members.
// State without an initialiser is passed over.
std::vector<const Node*> FindInitializers(const GraphView& view,
                                          const std::vector<const Node*>& nodes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_INITIALIZERS_H_
