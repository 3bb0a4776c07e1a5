// The rewrites, each defined in the file of its name. None changes what a fetch returns, beyond
// rounding to the precision that it is given, nor moves a read of a variable across a write. Unless
// it says otherwise, each leaves the graph pruned.
#ifndef GRAPHRUN_RUNTIME_PASSES_PASSES_H_
#define GRAPHRUN_RUNTIME_PASSES_PASSES_H_

#include "absl/functional/function_ref.h"
#include "runtime/core/precision.h"
#include "runtime/graph/call_graph.h"
#include "runtime/passes/free_nodes.h"
#include "runtime/passes/inline_calls.h"
#include "runtime/passes/rewriter.h"

namespace graphrun {

class WeightCache;

// Replaces each node that is lowered late by its function's nodes, where enough is known of its
// inputs. See runtime/graph/late_lowering.h.
Status LowerLateOps(Rewriter* rewriter);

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

// Makes a call of each If and Case whose choice is a constant, and sets `has_chosen` if there is
// one.
Status ChooseConstantBranches(Rewriter* rewriter, bool* has_chosen);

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

// Makes a float product or convolution, between two casts, of one in half or bfloat16 that has
// constant weights. Its kernel would compute in float as well, but widen them at every run.
Status WidenLinearOps(Rewriter* rewriter);

// On a node that WidenLinearOps has made. It loses nothing if it is computed in bfloat16.
inline constexpr std::string_view kHasBfloat16OperandsAttr = "_has_bfloat16_operands";

// Makes one transpose of two in a row, and drops one that moves nothing.
Status ComposeTransposes(Rewriter* rewriter);

// Makes one Einsum of a product with constant weights and the reshapes that make its other operand
// a matrix and its result a tensor again, which is how TensorFlow writes a tensordot.
Status JoinTensordots(Rewriter* rewriter);

// Moves a product with a number before the transposes and reshapes that it follows. There it may go
// into weights, and it leaves the transposes to the contraction that reads them.
Status RaiseScalings(Rewriter* rewriter);

// The next seven make fused nodes of float ones. See runtime/graph/unfused.h.

// Makes one node of a contraction or convolution with constant weights and of what follows it:
// per-channel scales and shifts (bias, batch norm), a residual sum and an activation. A convolution
// also takes in the nodes that spell its rank, padding or dilation.
Status FuseLinearOps(Rewriter* rewriter, Precision precision);

// Keeps each large table that rows are gathered from in a precision below float32.
Status ReduceEmbeddings(Rewriter* rewriter, Precision precision);

// Joins a packed convolution and the packed depthwise or grouped one that alone reads it.
Status PairConvolutions(Rewriter* rewriter);

// Lets a float product or convolution keep its weights packed from run to run, where they are a
// variable that the call only reads but that has not been bound.
Status PackByVersion(Rewriter* rewriter);

// Makes one node of any other contraction and of the transposes around it that cost it nothing.
Status FormContractions(Rewriter* rewriter);

// Makes one node of two contractions that FormContractions has made, and of a softmax between them
// with the scalings and masks around it.
Status FuseAttention(Rewriter* rewriter, Precision precision);

// Makes one node of each group of element-wise nodes. Reductions along the last axis can be
// members, and so can slices of it. So a spelled-out layer norm is one group, as are the gates of
// an LSTM.
Status FuseElementwiseOps(Rewriter* rewriter);

// Puts back the nodes that a fused one stands for, wherever `lacks_kernel` is true of it. This one
// is for placement, and no part of Optimize.
Status ExpandFusions(Rewriter* rewriter, absl::FunctionRef<bool(const Node&)> lacks_kernel);

// Makes a checkpoint's float tensors stay in its file once they have been verified, where they are
// only assigned to variables. Plans that keep weights in a smaller form then read them one by one.
Status DeferRestores(Rewriter* rewriter);

struct RewriteOptions {
  Precision precision = Precision::kFloat32;
  bool defers_restores = false;
};

// All of them, in their order.
Status Optimize(CallGraph* call, WeightCache* weights, const RewriteOptions& options = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_PASSES_H_
