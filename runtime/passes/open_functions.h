// Gives the tensors inside functions names, so that they can be fed and fetched.
#ifndef GRAPHRUN_RUNTIME_PASSES_OPEN_FUNCTIONS_H_
#define GRAPHRUN_RUNTIME_PASSES_OPEN_FUNCTIONS_H_

#include <memory>
#include <string>

#include "runtime/graph/graph.h"

namespace graphrun {

// A graph that computes the same, and that has as its own the tensors and nodes which `names` give
// by their path of calls, as in "call/inner/MatMul:0" or "if/branch_0/Add". Only the calls and
// branches on those paths are opened, so it is `graph` itself where there are none. A name that
// leads nowhere is left for its look-up to refuse; one that leads into a loop is an error.
StatusOr<std::shared_ptr<const Graph>> OpenFunctionsFor(std::shared_ptr<const Graph> graph,
                                                        absl::Span<const std::string> names);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_OPEN_FUNCTIONS_H_
