// Replaces the variables that a call only reads by constants.
#ifndef GRAPHRUN_RUNTIME_PASSES_FREEZE_VARIABLES_H_
#define GRAPHRUN_RUNTIME_PASSES_FREEZE_VARIABLES_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

// The nodes keep their names. The control flow and the functions that a ref or handle passes
// through are changed to carry the value. A variable that anything may write stays as it is.
Status FreezeVariables(CallGraph* call, absl::FunctionRef<StatusOr<Tensor>(const Node&)> value_of);

// The same for a call that shares its variables with others. One stays, too, if `value_of` has no
// value for it, or if a loop may be waiting for another thread to change it: if it is read in a
// loop and is not a weight, which is floating-point and has several elements.
Status BindVariables(CallGraph* call,
                     absl::FunctionRef<std::optional<Constant>(const Node&)> value_of);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_FREEZE_VARIABLES_H_
