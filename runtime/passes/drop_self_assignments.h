// Keras on JAX passes each variable that training could change through the model, and assigns it
// what comes out. In inference that is its own value, and the variable could be bound.
#ifndef GRAPHRUN_RUNTIME_PASSES_DROP_SELF_ASSIGNMENTS_H_
#define GRAPHRUN_RUNTIME_PASSES_DROP_SELF_ASSIGNMENTS_H_

#include "runtime/graph/call_graph.h"

namespace graphrun {

// Drops the assignments of the variables to which the call assigns nothing but what it read from
// them. To see that, it inlines the calls of a graph that may have any.
Status DropSelfAssignments(CallGraph* call);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_DROP_SELF_ASSIGNMENTS_H_
