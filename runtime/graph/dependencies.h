// What a run needs from a graph, and whether graphrun has it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_DEPENDENCIES_H_
#define GRAPHRUN_RUNTIME_GRAPH_DEPENDENCIES_H_

#include <string>
#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// What one call gives and asks for.
struct Endpoints {
  std::vector<Output> feeds;
  std::vector<Output> fetches;
  std::vector<const Node*> targets;  // Run for their effects.
};

// Placeholder and PlaceholderV2, which have no value unless they are fed.
bool IsPlaceholder(const Node& node);

// The shape that a Placeholder, PlaceholderV2 or PlaceholderWithDefault declares, and that a feed
// must have. Unknown for any other node.
PartialTensorShape DeclaredShape(const Graph& graph, const Node& node);
PartialTensorShape DeclaredShape(const NodeInfo& node, int producer_version);

// The nodes that must run, in the graph's order. Nothing behind a feed is needed for its sake. A
// placeholder among them lacks a feed.
std::vector<const Node*> NeededNodes(const Graph& graph, const Endpoints& endpoints);

// `nodes`, followed by those of the functions that they may run. A function that cannot be loaded
// is passed over: that is an error when it runs.
std::vector<const Node*> WithFunctionBodies(std::vector<const Node*> nodes);

// An op that is unknown, that has no CPU kernel for the dtypes in use, or that lacks an attr in
// use.
struct MissingOp {
  std::string op;
  std::string reason;  // "unknown op Foo", "no CPU kernel for Relu with T=qint8"
  std::vector<const Node*> nodes;
  bool lacks_attr = false;
};

// Those of `nodes`, and of their functions, that cannot run, grouped by reason and sorted by op.
// With `has_gpu`, a GPU kernel will do.
std::vector<MissingOp> FindMissingOps(const std::vector<const Node*>& nodes, bool has_gpu = false);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_DEPENDENCIES_H_
