// Inlining, which gradients, freezing and inspection need as well as plans.
#ifndef GRAPHRUN_RUNTIME_PASSES_INLINE_CALLS_H_
#define GRAPHRUN_RUNTIME_PASSES_INLINE_CALLS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

// Replaces calls by the bodies of their functions, except within a v1 branch or loop. A call's node
// stays, as an IdentityN of its results.
Status InlineCalls(CallGraph* call);

// The same for some calls. `choose` is asked at each level of nesting, and answers by node id.
using CallChooser = absl::FunctionRef<std::vector<bool>()>;
Status InlineCalls(CallGraph* call, CallChooser choose);

// Inlines one call that is in no loop, but may be in a v1 branch. It leaves the nodes out of order.
// False if the call has to stay, as when its function has an unknown op.
StatusOr<bool> InlineCall(Graph* graph, const Node& call);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_INLINE_CALLS_H_
