// Differentiates the body of a function, and parts the result into a forward and a backward one.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_SPLIT_FUNCTION_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_SPLIT_FUNCTION_H_

#include <optional>
#include <vector>

#include "runtime/gradients/backprop.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

// The feeds of these arguments, as far as the body has them.
std::vector<Output> FeedsOf(const CallGraph& body, const std::vector<int>& arguments);

// A copy of the body that has been through PrepareForGradients.
CallGraph PreparedCopy(const CallGraph& body, const std::vector<int>& wanted_arguments);

// The forward part keeps, for the backward one, the tensors that it needs: nothing is computed
// twice, so effects and random numbers are no obstacle. All members throw BuildError.
class SplitFunction {
 public:
  struct Request {
    std::vector<TensorFacts> arguments;
    std::vector<int> seeded_results;    // Those that are given a gradient.
    std::vector<int> wanted_arguments;  // Those that need one.
    std::vector<bool> shared;  // By argument: whether the backward part can be handed it directly.
  };

  SplitFunction(CallGraph prepared_body, Request request, const Sweep& sweep);

  // The forward part, to be extended before Finish.
  build::Builder& builder() { return *builder_; }
  CallGraph& forward() { return joint_; }

  // Tensors of the forward part that are never dead.
  const std::vector<build::Value>& kept() const { return kept_; }

  // What the backward part is made from, all of it in `builder`.
  struct BackwardInputs {
    build::Builder* builder;
    std::vector<build::Value> arguments;  // Only the shared ones.
    std::vector<build::Value> seeds;      // One for each seeded result.
    std::vector<build::Value> kept;
  };

  // That for wanted argument `index`, in the forward part's graph. Only a shared one may have none.
  const build::Gradient& gradient(int index) const { return gradients_.at(index); }

  // Adds the backward part to another graph. Returns a gradient, or none, for each wanted argument.
  build::Gradients AddBackward(const BackwardInputs& inputs) const;

  // The forward part, with further results after its own.
  CallGraph FinishForward(const std::vector<build::Value>& more_results) &&;

 private:
  // How a tensor of the forward part reaches the backward one.
  struct Capture {
    Output tensor;
    int argument = -1;  // It is a shared argument,
    int value = -1;     // or among `kept_`. With neither, it is a constant.
    int is_live = -1;   // Among `kept_`, for a tensor that may be dead.
  };

  bool IsForward(const Node& node) const { return is_forward_[node.id()]; }
  int SharedArgument(Output tensor) const;
  void FindBackwardNodes(int forward_count);
  void AddCapture(Output tensor, bool may_be_dead);

  CallGraph joint_;
  Request request_;
  std::optional<build::Builder> builder_;
  std::vector<Output> seeds_;
  build::Gradients gradients_;
  std::vector<bool> is_forward_;  // By node id.
  std::vector<const Node*> backward_nodes_;
  std::vector<Capture> captures_;
  std::vector<build::Value> kept_;
};

// A value of any dtype, which nothing will read.
build::Value Dummy(build::Builder& builder, DataType dtype);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_SPLIT_FUNCTION_H_
