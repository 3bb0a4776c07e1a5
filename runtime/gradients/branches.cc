#include "runtime/gradients/branches.h"

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

// A predicate passes through Identity nodes, and through the Switches of enclosing branches.
Output OriginOf(Output predicate) {
  while (predicate.node->op() == "Identity" ||
         predicate.node->control_flow() == ControlFlow::kSwitch) {
    predicate = predicate.node->input(0);
  }
  return predicate;
}

}  // namespace

Branches::Branches(const Graph& graph) : of_node_(graph.num_nodes()) {
  absl::flat_hash_map<std::pair<Output, int>, int> numbers;
  for (const Node* node : graph.nodes()) {
    Conditions& conditions = of_node_[node->id()];
    const ControlFlow role = node->control_flow();
    bool is_first = true;
    const auto take = [&](const Conditions& other) {
      Conditions combined;
      if (role == ControlFlow::kMerge && !std::exchange(is_first, false)) {
        absl::c_set_intersection(conditions, other, std::back_inserter(combined));
      } else {
        absl::c_set_union(conditions, other, std::back_inserter(combined));
      }
      conditions = std::move(combined);
    };
    if (role == ControlFlow::kTrigger) continue;
    for (const Output input : node->inputs()) {
      if (!IsBackEdge(*input.node, *node)) take(ConditionsOf(input));
    }
    if (role == ControlFlow::kMerge) continue;
    for (const Node* input : node->control_inputs()) take(of_node_[input->id()]);
    if (role != ControlFlow::kSwitch) continue;

    const Output predicate = OriginOf(node->input(1));
    // A loop that starts also ends.
    for (int i = predicate.node->op() == "LoopCond" ? 1 : 0; i < node->num_outputs(); ++i) {
      of_switch_output_[node->output(i)] =
          numbers.try_emplace({predicate, i}, numbers.size()).first->second;
    }
  }
}

Branches::Conditions Branches::ConditionsOf(Output tensor) const {
  Conditions conditions = of_node_.at(tensor.node->id());
  const auto found = of_switch_output_.find(tensor);
  if (found != of_switch_output_.end() && !absl::c_binary_search(conditions, found->second)) {
    conditions.insert(absl::c_lower_bound(conditions, found->second), found->second);
  }
  return conditions;
}

bool Branches::RunsWhenever(const Node& node, Output input) const {
  return absl::c_includes(ConditionsOf(input), of_node_.at(node.id()));
}

build::Value OrElse(build::Value value, build::Value fallback) {
  // Where both have values, TensorFlow takes the one that arrives first.
  build::Builder& builder = value.builder();
  const build::Value settled = build::Op("Identity", {value});
  const Node* trigger = builder.AddNode("ControlTrigger", {}, {}, {settled.output().node});
  const Node* late = builder.AddNode("Identity", {fallback}, {}, {trigger});
  return build::Op("Merge", {settled, build::Value(&builder, late->output(0))});
}

}  // namespace graphrun
