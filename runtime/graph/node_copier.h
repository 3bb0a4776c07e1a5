// Copies nodes from one graph into another, with their edges.
#ifndef GRAPHRUN_RUNTIME_GRAPH_NODE_COPIER_H_
#define GRAPHRUN_RUNTIME_GRAPH_NODE_COPIER_H_

#include <string>
#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

class NodeCopier {
 public:
  // With a `scope`, the copy of "x" is named "scope/x", or a variant of that which is not taken.
  explicit NodeCopier(Graph* destination, std::string scope = "")
      : destination_(destination), scope_(std::move(scope)) {}

  // Copies read `replacement` where their originals read `original`.
  void Substitute(Output original, Output replacement) { tensors_[original] = replacement; }

  // The same for all outputs of a node, and for control edges from it.
  void Substitute(const Node* original, const Node* replacement) { nodes_[original] = replacement; }

  // `nodes` are in their graph's order, and each of their data inputs has a copy or a substitute.
  // A control input that has neither is left out.
  void Copy(absl::Span<const Node* const> nodes);

  Output CopyOf(Output tensor) const;
  const Node* CopyOf(const Node* node) const;  // Null when there is none.
  std::vector<Output> CopiesOf(const std::vector<Output>& tensors) const;
  std::vector<const Node*> CopiesOf(const std::vector<const Node*>& nodes) const;  // Without nulls.

 private:
  NodeInfoPtr InScope(const NodeInfoPtr& info) const;

  Graph* destination_;
  std::string scope_;
  absl::flat_hash_map<Output, Output> tensors_;
  absl::flat_hash_map<const Node*, const Node*> nodes_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_NODE_COPIER_H_
