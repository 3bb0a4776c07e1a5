// The private copy of a graph that one plan is made from, and that rewrites work on.
#ifndef GRAPHRUN_RUNTIME_PASSES_CALL_GRAPH_H_
#define GRAPHRUN_RUNTIME_PASSES_CALL_GRAPH_H_

#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/graph/graph.h"

namespace graphrun {

// A function from feeds to fetches. Each feed is a node of its own, so no rewrite can see past it.
struct CallGraph {
  // Drops what the results no longer need, and restores the order of the nodes.
  void Prune() { graph.KeepOnly(results); }

  Graph graph;

  // Its inputs are the fetches, and its control inputs the targets.
  const Node* results = nullptr;
};

// The position among the call's feeds of the one that `node` stands for; -1 for any other node.
int FeedIndex(const Node& node);

// Copies what `endpoints` need, all of which must be known ops. `feed_shapes` has a shape for each
// feed.
StatusOr<CallGraph> ExtractCall(const Graph& graph, const Endpoints& endpoints,
                                absl::Span<const PartialTensorShape> feed_shapes);

// By node id: whether the node always runs, and neither it nor anything before it has an effect or
// a control input. Such a node can be replaced by its value, or dropped if that is not used.
std::vector<bool> FindFreeNodes(const Graph& graph);

// The same for one node, given the answers for its inputs.
bool IsFree(const Node& node, const std::vector<bool>& free);

// The value of a tensor that is a constant in every run; null for any other.
const Constant* UnconditionalConstant(Output tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_CALL_GRAPH_H_
