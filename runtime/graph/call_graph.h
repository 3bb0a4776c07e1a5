// A graph with arguments and results: the body of a function or loop, or the private copy that one
// plan is made from and that rewrites work on.
#ifndef GRAPHRUN_RUNTIME_GRAPH_CALL_GRAPH_H_
#define GRAPHRUN_RUNTIME_GRAPH_CALL_GRAPH_H_

#include <string>
#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/graph/graph.h"

namespace graphrun {

// What the caller of a plan guarantees about the shape of a feed.
struct FeedShape {
  // Sizes that are not 0, and too small for a sum of a few of them to overflow an int32.
  static constexpr int64_t kMaxOrdinarySize = 1 << 24;
  static bool IsOrdinary(int64_t size) { return size >= 1 && size <= kMaxOrdinarySize; }

  bool operator==(const FeedShape&) const = default;

  PartialTensorShape shape;

  // Empty, or a number for each dimension. Unknown dimensions with the same number, in any feeds of
  // the call, are equal. A negative number says nothing.
  Dims symbols;

  // Whether the unknown dimensions are IsOrdinary. Feeds that share a number agree on this.
  bool has_ordinary_sizes = false;
};

// Each feed is a node of its own, so no rewrite can see past it.
struct CallGraph {
  enum class Liveness { kAlwaysLive, kMayBeDead };

  // Appends an argument. Only the body of a loop has feeds that are refs or may be dead.
  const Node* AddFeed(std::string name, DataType dtype, const PartialTensorShape& shape = {},
                      Liveness liveness = Liveness::kAlwaysLive);

  // The node of an argument. If pruning has dropped it, it is added again.
  const Node* Feed(int index);

  // Replaces what is known of the shape of `feed`, which is the node of an argument.
  void SetFeedShape(const Node* feed, const FeedShape& shape);

  // Completes the graph and prunes it. A ref among the fetches is read unless `types` says that it
  // stays one.
  void SetResults(std::vector<Output> fetches, std::vector<const Node*> targets);
  void SetResults(std::vector<Output> fetches, std::vector<const Node*> targets,
                  DataTypeVector types);

  // Drops what the results no longer need, and restores the order of the nodes.
  void Prune() { graph.KeepOnly(results); }

  const DataTypeVector& result_types() const { return results->info()->input_types; }

  Graph graph;

  // A feed that nothing needs has no node, but keeps its place here.
  DataTypeVector feed_types;

  // Its inputs are the fetches, and its control inputs the targets.
  const Node* results = nullptr;
};

// The position among the call's feeds of the one that `node` stands for; -1 for any other node.
int FeedIndex(const Node& node);

// Whether `node` is a feed that has a value in every run.
bool IsLiveFeed(const Node& node);

// Copies what `endpoints` need. `feed_shapes` has a shape for each feed.
CallGraph ExtractCall(const Graph& graph, const Endpoints& endpoints,
                      absl::Span<const PartialTensorShape> feed_shapes);

// A copy whose nodes have "scope/" before their names, unless `scope` is empty.
CallGraph CopyCall(const CallGraph& call, const std::string& scope = "");

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_CALL_GRAPH_H_
