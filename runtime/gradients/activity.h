// Which tensors lie between those to differentiate and those to differentiate by.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_ACTIVITY_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_ACTIVITY_H_

#include <string>
#include <vector>

#include "runtime/graph/gradient.h"

namespace graphrun {

// Floating and complex tensors, handles and variants. So may the output of an unknown op be.
bool CarriesGradients(DataType dtype);

// The node's gradient function, or that of the op that its `_gradient_op_type` names if there is
// one. Null when it has none. Throws BuildError.
const build::GradientFunction* GradientFunctionOf(const Node& node);

// Whether its `_gradient_op_type` names a gradient that is not registered. Throws BuildError.
bool NamesCustomGradient(const Node& node);

// A path runs through tensors that carry gradients, and through no op that is marked as not
// differentiable. Within a node, each input is taken to reach each output.
class Activity {
 public:
  Activity(const Graph& graph, absl::Span<const Output> xs, absl::Span<const Output> ys);

  bool FollowsAnX(Output tensor) const { return sources_.contains(tensor); }
  bool LeadsToAY(Output tensor) const { return sinks_.contains(tensor); }
  bool IsActive(Output tensor) const { return FollowsAnX(tensor) && LeadsToAY(tensor); }
  bool HasActiveOutput(const Node& node) const;

  // "x -> a -> b -> y": a shortest path through an active tensor, with a long middle left out.
  std::string PathThrough(Output tensor) const;

 private:
  // The next tensor on the way to an x, and to a y. Those themselves map to nothing.
  absl::flat_hash_map<Output, Output> sources_;
  absl::flat_hash_map<Output, Output> sinks_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_ACTIVITY_H_
