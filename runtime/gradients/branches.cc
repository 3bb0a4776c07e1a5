#include "runtime/gradients/branches.h"

#include <set>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

// Over all nodes. In a chain of Switches, each has the conditions of all those before it.
constexpr size_t kMaxConditions = 1 << 25;

// A predicate passes through Identity nodes, and through the Switches of enclosing branches.
class PredicateOrigins {
 public:
  // Nodes come in the graph's order.
  void Add(const Node& node) {
    if (node.op() != "Identity" && node.control_flow() != ControlFlow::kSwitch) return;
    origins_.emplace(&node, Of(node.input(0)));
  }

  Output Of(Output predicate) const {
    const auto found = origins_.find(predicate.node);
    return found == origins_.end() ? predicate : found->second;
  }

 private:
  absl::flat_hash_map<const Node*, Output> origins_;
};

}  // namespace

Branches::Branches(const Graph& graph) : of_node_(graph.num_nodes()) {
  PredicateOrigins origins;
  size_t total = 0;
  for (const Node* node : graph.nodes()) {
    origins.Add(*node);
    const ControlFlow role = node->control_flow();
    if (role == ControlFlow::kTrigger) continue;
    of_node_[node->id()] = role == ControlFlow::kMerge ? ForMerge(*node) : ForAllInputs(*node);
    total += of_node_[node->id()].size();
    if (total > kMaxConditions) {
      throw build::BuildError(errors::ResourceExhausted(
          "the graph's branches are nested too deeply to differentiate: ", *node, " is within ",
          of_node_[node->id()].size()));
    }
    if (role != ControlFlow::kSwitch) continue;

    const Output predicate = origins.Of(node->input(1));
    const auto [first, is_new] =
        first_of_predicate_.try_emplace({predicate, node->num_outputs()}, count_);
    if (is_new) {
      alternatives_[count_] = node->num_outputs();
      count_ += node->num_outputs();
    }
    // A loop that starts also ends.
    for (int i = predicate.node->op() == "LoopCond" ? 1 : 0; i < node->num_outputs(); ++i) {
      of_switch_output_[node->output(i)] = first->second + i;
    }
  }
}

Branches::Conditions Branches::ForAllInputs(const Node& node) const {
  Conditions all;
  for (const Output input : node.inputs())
    absl::c_copy(ConditionsOf(input), std::back_inserter(all));
  for (const Node* input : node.control_inputs())
    absl::c_copy(of_node_[input->id()], std::back_inserter(all));
  absl::c_sort(all);
  return {all.begin(), std::unique(all.begin(), all.end())};
}

// What its inputs have in common and, unless one of them is then sure to be live, a new condition.
Branches::Conditions Branches::ForMerge(const Node& merge) {
  std::vector<Conditions> inputs;
  for (const Output input : merge.inputs()) {
    if (!IsBackEdge(*input.node, merge)) inputs.push_back(ConditionsOf(input));
  }
  Conditions common = inputs.front();
  for (const Conditions& input : inputs) {
    std::erase_if(common,
                  [&input](int condition) { return !absl::c_binary_search(input, condition); });
  }
  std::set<int> sufficient;
  for (const Conditions& input : inputs) {
    Conditions own;
    absl::c_set_difference(input, common, std::back_inserter(own));
    if (own.empty()) return common;
    if (own.size() == 1) sufficient.insert(own.front());
  }
  for (const int first : sufficient) {
    const auto found = alternatives_.find(first);
    if (found == alternatives_.end()) continue;
    if (std::distance(sufficient.find(first), sufficient.lower_bound(first + found->second)) ==
        found->second)
      return common;
  }
  common.push_back(count_++);
  return common;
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
