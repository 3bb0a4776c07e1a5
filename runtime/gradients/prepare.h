// Brings a graph into the form that the backward sweep takes.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_PREPARE_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_PREPARE_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

// Between the xs and the call's fetches, inlines calls where that can be done, and turns v1 loops
// into While nodes. `find_xs` is asked anew after each change. Throws BuildError.
void PrepareForGradients(CallGraph* call,
                         absl::FunctionRef<std::vector<Output>(const CallGraph&)> find_xs);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_PREPARE_H_
