// The variables that a call may write without naming them: by reading an iterator whose dataset has
// captured them, in another call.
#ifndef GRAPHRUN_RUNTIME_PASSES_CAPTURED_VARIABLES_H_
#define GRAPHRUN_RUNTIME_PASSES_CAPTURED_VARIABLES_H_

#include <set>
#include <string>

#include "runtime/graph/call_graph.h"

namespace graphrun {

// By VariableName. `call` is a part of `graph`. Empty unless it has an iterator that calls share.
std::set<std::string> VariablesBehindIterators(const CallGraph& call, const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_CAPTURED_VARIABLES_H_
