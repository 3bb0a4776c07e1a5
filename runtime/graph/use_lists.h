// The edges that leave each node, which a Graph does not keep.
#ifndef GRAPHRUN_RUNTIME_GRAPH_USE_LISTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_USE_LISTS_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/graph/graph.h"

namespace graphrun {

// One edge, seen from where it starts.
struct Use {
  bool is_control() const { return input >= node->num_inputs(); }
  Output tensor() const { return node->input(input); }  // Of a data edge.

  const Node* node;
  int input;  // Control inputs are counted after the others.
};

class UseLists {
 public:
  explicit UseLists(const Graph& graph);

  // From any output, and control edges too. They are in the graph's order until one is removed.
  absl::Span<const Use> Of(const Node& node) const { return entries_[node.id()].uses; }

  // For following a graph that changes: an edge is removed before it changes, and added afterwards.
  // Each takes constant time.
  void Add(Use use);
  void Remove(Use use);
  void AddEdgesInto(const Node& node);
  void RemoveEdgesInto(const Node& node);

 private:
  struct Entry {
    absl::InlinedVector<Use, 2> uses;
    absl::InlinedVector<int, 4> positions;  // Of each edge into the node, among its source's uses.
  };

  std::vector<Entry> entries_;  // By node id.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_USE_LISTS_H_
