// What the rewrites that make one node of several have in common.
#ifndef GRAPHRUN_RUNTIME_PASSES_FUSION_H_
#define GRAPHRUN_RUNTIME_PASSES_FUSION_H_

#include <optional>
#include <vector>

#include "runtime/passes/rewriter.h"

namespace graphrun {

// Nodes that are to become one.
struct FusedNodes {
  const Node& last() const { return *members.back(); }
  Output result() const { return last().output(0); }

  // Each after those that it reads. Whatever else they read is among the inputs, or is a Const.
  std::vector<const Node*> members;
  std::vector<Output> inputs;

  // Members whose values are the outputs after the first, in the same order. None of their other
  // readers leads to an input.
  std::vector<const Node*> more_outputs;
};

// `attrs`, and those that make a node stand for `origin` in errors and in placement.
AttrMap AttrsFromOrigin(const Node& origin, AttrMap attrs = {});

// Turns the last member into a node of `op`, which carries copies of the members and waits for all
// that they wait for. It is named after `origin`, in plans and in errors. Members that have other
// uses, but make no output, stay in the graph as well.
Status ReplaceByFused(Rewriter* rewriter, const FusedNodes& nodes, const Node& origin,
                      std::string_view op, AttrMap attrs);

// Whether the node computes floats with one of graphrun's own kernels, and does nothing else.
bool IsFusible(const Node& node);

// Whether `node` may be fused with `other`.
inline bool MayJoin(const Node& node, const Node& other) {
  return IsFusible(node) && node.requested_device() == other.requested_device();
}

// The node that alone uses `node`, if the two may be fused; else null.
const Node* SoleFollower(const Rewriter& rewriter, const Node& node);

// The elements of an integer Const of this shape.
std::optional<Dims> ConstantIntegers(Output tensor, const TensorShape& shape);

inline AttrValue ListAttr(DimsView values) {
  return std::vector<int64_t>(values.begin(), values.end());
}

// True too for an op that has no layout.
bool IsChannelsLast(const Node& node);

// Whether two sizes are equal in every run.
inline bool AreSameSize(shape_inference::DimensionHandle a, shape_inference::DimensionHandle b) {
  return a.SameHandle(b);
}

// A fused node may read an input later than its member would have. That matters only for a tensor
// that may share its elements with a ref variable, which an assignment changes in place.
class StableValues {
 public:
  // For the nodes that the graph has now.
  explicit StableValues(const Rewriter& rewriter);

  // Whether the tensor has one value all through a run.
  bool Contains(Output tensor) const;
  bool ContainsAll(absl::Span<const Output> tensors) const;

 private:
  std::vector<bool> may_change_;  // By node id. Empty if the graph writes to no ref.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_FUSION_H_
