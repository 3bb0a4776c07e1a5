// What every rewrite works through. It keeps the uses, the shapes and the freedom of the nodes true
// while they change, so that a pass is no more than its patterns.
//
//   return rewriter->Sweep([&](const Node& node) -> Status {
//     const Node* inner = node.op() == "Neg" ? ProducerOf(node.input(0), "Neg") : nullptr;
//     if (inner != nullptr && rewriter->IsFree(node)) {
//       rewriter->Redirect(node.output(0), inner->input(0));
//     }
//     return OkStatus();
//   });
#ifndef GRAPHRUN_RUNTIME_PASSES_REWRITER_H_
#define GRAPHRUN_RUNTIME_PASSES_REWRITER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/body_survey.h"
#include "runtime/graph/call_graph.h"
#include "runtime/graph/graph_inference.h"
#include "runtime/graph/use_lists.h"

namespace graphrun {

class Rewriter {
 public:
  // The call is pruned, and changes only through this from now on.
  explicit Rewriter(CallGraph* call);

  const CallGraph& call() const { return *call_; }
  const Graph& graph() const { return call_->graph; }

  // Visits the nodes in order, without those that are added or lose their last use meanwhile, and
  // then calls Tidy.
  Status Sweep(absl::FunctionRef<Status(const Node&)> visit);

  // Removes what is no longer used, and restores the order of the nodes, which changes their ids.
  // While SetVerifiesRewrites is on, it fails if the graph is malformed.
  Status Tidy();

  // For a rewrite that works on whole graphs. All that is known is worked out anew.
  Status Rebuild(absl::FunctionRef<Status(CallGraph*)> change);

  // Matching.

  absl::Span<const Use> UsesOf(const Node& node) const { return uses_.Of(node); }

  // The node at the end of the only edge that leaves `node`, if that is a data edge; else null.
  const Node* SoleReader(const Node& node) const;

  // As Node::is_pure, but also true of one that runs functions which have no effects.
  bool IsPure(const Node& node);

  BodyFacts FactsOfFunctions(const Node& caller) { return survey_.Of(caller); }

  // Whether the node always runs, and neither it nor anything before it has an effect or a control
  // input. Such a node can be moved, replaced by its value, or dropped if that is not used.
  bool IsFree(const Node& node) const { return states_[node.id()].is_free; }

  // What holds in every run that gets as far as the tensor. A node is inferred when it is first
  // asked about, and its outputs keep those shapes when it is replaced.
  PartialTensorShape ShapeOf(Output tensor) { return InferredUpTo(*tensor.node).ShapeOf(tensor); }
  ShapeRefiner& InferredUpTo(const Node& node);

  // False if the shapes of the node's inputs make it fail.
  bool IsConsistent(const Node& node);

  // After a change from which inference could learn more.
  void ForgetShapes();
  void ForgetShapesOf(const Node& node) { states_[node.id()].is_inferred = false; }

  // Replacing. Between two calls of Tidy the graph may be out of order, but has no new cycle.

  // Gets a name that is not taken, from `name`. Attrs that follow from the inputs may be left out.
  StatusOr<const Node*> Add(std::string_view name, std::string_view op, std::vector<Output> inputs,
                            AttrMap attrs = {}, std::vector<const Node*> control_inputs = {});
  const Node* Add(NodeInfoPtr info, std::vector<Output> inputs,
                  std::vector<const Node*> control_inputs = {}, std::string device = "");
  StatusOr<Output> AddConstant(std::string_view name, const Constant& value);

  // Turns `node` into another with the same results. Its uses, control inputs and device stay. It
  // may take the name of a node that loses its last use by this.
  void Replace(const Node& node, NodeInfoPtr info, std::vector<Output> inputs);
  Status Replace(const Node& node, std::string_view op, std::vector<Output> inputs,
                 AttrMap attrs = {});

  // Makes every reader of `from` read `to`. To do so for several outputs, use the second form,
  // which takes time for the node's uses only once; an Output without a node changes nothing.
  void Redirect(Output from, Output to);
  void Redirect(const Node& from, absl::Span<const Output> to);

  void SetInput(const Node& node, int index, Output source);
  void SetControlInputs(const Node& node, std::vector<const Node*> control_inputs);

 private:
  struct NodeState {
    bool is_free = false;
    bool is_dropped = false;  // Nothing uses it, so its own edges do not count as uses.
    bool is_inferred = false;
    bool is_consistent = false;
  };

  void Restart();
  bool ComputeIsFree(const Node& node);
  bool Infer(const Node& node);
  void ChangeEdges(const Node& node, absl::FunctionRef<void()> change);
  void Link(const Node& node);
  void Revive(const Node& node);
  void DropIfUnused(std::vector<const Node*> nodes);

  CallGraph* call_;
  UseLists uses_;
  std::vector<NodeState> states_;  // By node id.
  std::optional<GraphInference> inference_;
  BodySurvey survey_;
  bool has_changed_ = false;
};

// The node that makes `tensor`, if it has this op; else null.
inline const Node* ProducerOf(Output tensor, std::string_view op) {
  return tensor.node->op() == op && tensor.node->is_known() ? tensor.node : nullptr;
}

std::vector<Output> OutputsOf(const Node& node);

DataTypeVector BaseTypesOf(absl::Span<const Output> tensors);

// For a body that no Rewriter holds. The results take the dtypes of the tensors, without refs.
void ReplaceResults(CallGraph* body, std::vector<Output> results);

// For tests and fuzzers. It holds for the whole process.
void SetVerifiesRewrites(bool verifies);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_REWRITER_H_
