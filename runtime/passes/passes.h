// The rewrites, each defined in the file of its name. None changes what a fetch returns, beyond
// rounding, nor moves a read of a variable across a write. Unless it says otherwise, each leaves
// the graph pruned.
#ifndef GRAPHRUN_RUNTIME_PASSES_PASSES_H_
#define GRAPHRUN_RUNTIME_PASSES_PASSES_H_

#include "runtime/graph/call_graph.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/passes/consumers.h"
#include "runtime/passes/free_nodes.h"
#include "runtime/passes/inline_calls.h"
#include "runtime/passes/rewriter.h"

namespace graphrun {

class WeightCache;

// Makes a NoOp of each matrix product or convolution gradient that is waited for, but is not read
// and is no target. TensorFlow's optimisers wait for the gradient of a model's input in this way.
Status SkipUnreadProducts(Rewriter* rewriter);

// Routes edges past nodes that only hand on a value, and drops control edges that order nothing.
Status BypassIdentities(Rewriter* rewriter);

// Drops the control edges that order neither an effect nor a branch, such as those by which a
// function waits for the reads of variables that have become constants. What was waited for still
// runs.
Status LoosenControlEdges(Rewriter* rewriter);

// Replaces each small tensor whose elements follow from the sizes of the feeds by one node on those
// feeds, which is no step of a plan. Drops reshapes and repeats that change nothing, and checks
// that always hold. What is then unused, but fails for some sizes, becomes a target.
Status HoistSizes(Rewriter* rewriter);

// Replaces nodes by their values where those follow from constants and static shapes. A node that
// fails, or whose result is much larger than its inputs, is left to run. Plans that share `weights`
// share the results.
Status FoldConstants(Rewriter* rewriter, WeightCache* weights);

// InlineCalls and all of the above, in their order.
Status Simplify(Rewriter* rewriter, WeightCache* weights);

// Makes one node of each outermost v1 loop, with its nodes as a body to run once an iteration. No
// plan can do without this one. Fails where frames do not fit together.
Status ExtractLoops(CallGraph* call);

// Makes the readers of a constant in a v1 branch or loop wait in its place, so that it needs no
// step and other rewrites can see its value. The loops must have been extracted.
Status HoistConstants(Rewriter* rewriter);

// Gives each call, If, Case and While functions of its own, which hold its constant arguments and
// know the shapes of the others. Those of functions further in follow when these are planned.
// Recursive functions are left alone.
Status SpecializeBodies(Rewriter* rewriter);

// Moves out of each While what need not be in it: see loop_hoisting.h.
Status HoistFromLoops(Rewriter* rewriter, WeightCache* weights);

// Computes only once what several nodes compute alike.
Status MergeDuplicates(Rewriter* rewriter);

// Turns a Pad before a float convolution with constant weights into its padding, and a
// SpaceToBatchND and a BatchToSpaceND around it into its dilation.
Status AbsorbPadding(CallGraph* call);

// The next three do not prune, so that `shapes` stays valid. The last two make ops that have no GPU
// kernel.

// Turns a float convolution or matrix product with constant weights into one op together with what
// follows it: per-channel scales and shifts (bias, batch norm), a residual sum and an activation.
Status FuseLinearOps(CallGraph* call, const GraphShapes& shapes);

// Joins a fused convolution and the fused depthwise one that alone reads it.
Status PairConvolutions(CallGraph* call, const GraphShapes& shapes);

// Makes one op of each group of float element-wise nodes that has a single result. Where shapes
// are known, reductions along the last axis can be members, so a spelled-out layer norm is one
// group.
Status FuseElementwiseOps(CallGraph* call, const GraphShapes& shapes);

enum class Devices { kCpu, kCpuAndGpu };

// All of them, in their order.
Status Optimize(CallGraph* call, WeightCache* weights, Devices devices = Devices::kCpu);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_PASSES_H_
