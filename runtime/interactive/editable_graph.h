// A graph that grows while it is being queried and run.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_EDITABLE_GRAPH_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_EDITABLE_GRAPH_H_

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/graph/use_lists.h"
#include "runtime/interactive/merge.h"
#include "runtime/interactive/op_call.h"

namespace graphrun {

struct NodeDraft {
  std::string name;
  OpCall call;
  std::vector<Output> inputs;
  std::vector<const Node*> control_inputs;
  std::string device;
};

// The graph at one moment, in the form that everything else takes. Its nodes are copies.
struct Snapshot {
  std::shared_ptr<const Graph> graph;
  Endpoints endpoints;
};

// Nodes are never removed, and keep their addresses, ids and names. An edit that fails changes
// nothing, and it is an error to pass a node of another graph.
//
// Thread-safe. A node may be read at any time, except during AddGradients.
class EditableGraph {
 public:
  EditableGraph();
  ~EditableGraph();

  // The node is marked as the client's own. Fails where the shapes of the inputs contradict each
  // other.
  StatusOr<const Node*> Add(const NodeDraft& draft);

  // Both add the functions too. The graph takes the version of its oldest part.
  StatusOr<MergeResult> Merge(const Graph& source, const MergeOptions& options = {});
  StatusOr<MergeResult> Import(std::string_view graph_def, const MergeOptions& options = {});

  // The gradient of the sum of the `ys`, weighted by `initial_gradients` unless those are empty,
  // for each of the `xs`. `scope` must be unused, or empty for a default. Calls and loops on the
  // way are rewritten in place: their nodes keep their outputs, but may get other ops and inputs.
  StatusOr<std::vector<Output>> AddGradients(const std::vector<Output>& ys,
                                             const std::vector<Output>& xs,
                                             const std::vector<Output>& initial_gradients,
                                             const std::string& scope);

  // Null when there is none.
  const Node* NodeNamed(std::string_view name) const;
  const Node* NodeWithId(size_t id) const;

  std::vector<Use> UsesOf(const Node& node);

  // What is known before the graph runs.
  StatusOr<PartialTensorShape> ShapeOf(Output tensor);

  // Adds to that, for the nodes that are added later too. Runs do not rely on it.
  Status RefineShape(Output tensor, const PartialTensorShape& shape);

  // The value of a tensor that follows from constants and shapes. Any other gives one without.
  StatusOr<Tensor> EvaluateConstant(Output tensor);

  // A graph with this one's version and functions, but without nodes.
  Graph EmptyLike() const;

  // The binary NodeDef.
  StatusOr<std::string> ExportNode(const Node& node) const;

  // With the counterparts of `endpoints`. Until the next edit, it is the same graph each time.
  StatusOr<Snapshot> TakeSnapshot(const Endpoints& endpoints = {});

 private:
  class Inference;

  // These need `mutex_`.
  Status CheckIsOurs(const Node* node) const;
  Status CheckIsOurs(Output tensor) const;
  StatusOr<Snapshot> SnapshotWith(const Endpoints& endpoints);
  Inference& CurrentInference();
  void AdoptRewrite(const Graph& rewritten);

  mutable std::mutex mutex_;

  // A Graph's version and functions are fixed, but ours are not. So `nodes_` knows neither, and
  // copies of it get them from `context_`, which has no nodes.
  Graph nodes_;
  Graph context_;
  std::vector<const Node*> order_;  // Each after its inputs, which a rewrite does not keep ids in.
  absl::flat_hash_map<Output, PartialTensorShape> stated_shapes_;

  // What rewrites have replaced, or what their functions point into.
  std::vector<std::shared_ptr<const void>> retained_;

  // These are derived when they are needed.
  std::shared_ptr<const Graph> snapshot_;
  std::unique_ptr<Inference> inference_;
  UseLists uses_{Graph()};  // It has the edges into the first `nodes_in_uses_` nodes.
  int nodes_in_uses_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_EDITABLE_GRAPH_H_
