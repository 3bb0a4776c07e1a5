// The Switch branches that tensors are in, and gradients across their borders.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_BRANCHES_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_BRANCHES_H_

#include <vector>

#include "runtime/graph/builder.h"

namespace graphrun {

// Covers the nodes that the graph has when it is made. Making it may throw BuildError.
class Branches {
 public:
  explicit Branches(const Graph& graph);

  bool MayBeDead(Output tensor) const { return !ConditionsOf(tensor).empty(); }

  // Whether the node runs whenever its input has a value.
  bool RunsWhenever(const Node& node, Output input) const;

 private:
  // Sorted. Each number stands for a predicate with one of its values, or for a Merge that has run.
  using Conditions = std::vector<int>;

  Conditions ConditionsOf(Output tensor) const;
  Conditions ForAllInputs(const Node& node) const;
  Conditions ForMerge(const Node& merge);

  std::vector<Conditions> of_node_;  // By node id. All of them hold when it runs.
  absl::flat_hash_map<Output, int> of_switch_output_;

  // The values of a predicate have consecutive numbers. Their count is part of its key.
  absl::flat_hash_map<std::pair<Output, int>, int> first_of_predicate_;
  absl::flat_hash_map<int, int> alternatives_;  // By the first number, that count.
  int count_ = 0;
};

// A Merge whose first output is `value` or, where that is dead, `fallback`. Its second output is 0
// or 1 accordingly.
build::Value OrElse(build::Value value, build::Value fallback);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_BRANCHES_H_
