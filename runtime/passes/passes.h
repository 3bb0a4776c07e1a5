// The rewrites, each defined in the file of its name. None changes what a fetch returns, beyond
// rounding, nor moves a read of a variable across a write. Each leaves the graph pruned.
#ifndef GRAPHRUN_RUNTIME_PASSES_PASSES_H_
#define GRAPHRUN_RUNTIME_PASSES_PASSES_H_

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"
#include "runtime/passes/free_nodes.h"

namespace graphrun {

class WeightCache;

// Replaces calls by the bodies of their functions, except within a v1 branch or loop. A call's node
// stays, as an IdentityN of its results.
Status InlineCalls(CallGraph* call);

// The same for some calls. `choose` is asked at each level of nesting, and answers by node id.
using CallChooser = absl::FunctionRef<std::vector<bool>()>;
Status InlineCalls(CallGraph* call, CallChooser choose);

// Routes edges past nodes that only hand on a value, and drops control edges that order nothing.
void BypassIdentities(CallGraph* call);

// Replaces nodes by their values where those follow from constants and static shapes. A node that
// fails, or whose result is much larger than its inputs, is left to run. Plans that share `weights`
// share the results.
Status FoldConstants(CallGraph* call, WeightCache* weights);

// Makes one node of each outermost v1 loop, with its nodes as a body to run once an iteration. No
// plan can do without this one. Fails where frames do not fit together.
Status ExtractLoops(CallGraph* call);

// Turns a float convolution or matrix product with constant weights into one op together with what
// follows it: per-channel scales and shifts (bias, batch norm), a residual sum and an activation.
Status FuseLinearOps(CallGraph* call);

// All of them, in their order.
Status Optimize(CallGraph* call, WeightCache* weights);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_PASSES_H_
