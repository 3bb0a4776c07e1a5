// Ties the gradients that were saved with a model to the nodes that name them.
#ifndef GRAPHRUN_RUNTIME_PASSES_BIND_GRADIENTS_H_
#define GRAPHRUN_RUNTIME_PASSES_BIND_GRADIENTS_H_

#include <vector>

#include "runtime/graph/call_graph.h"

namespace graphrun {

// Gives a BoundGradient to each of `nodes`, and of the nodes of their functions, that names a saved
// one. What it captures is handed down to it through calls, branches and loops. Captures go by the
// names of functions, so this comes before any inlining. The call was copied from `whole`, which
// has the variables. A gradient that cannot be bound is left as it is: an error only if it is
// needed.
Status BindSavedGradients(CallGraph* call, const std::vector<const Node*>& nodes,
                          const Graph& whole);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_BIND_GRADIENTS_H_
