#include "runtime/inspect/graph_summary.h"

#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_set.h"
#include "runtime/inspect/initializers.h"
#include "runtime/inspect/likely_outputs.h"

namespace graphrun {
namespace {

using Nodes = std::vector<const Node*>;

class Summarizer {
 public:
  Summarizer(const GraphView& view, const KnownUse& use)
      : view_(view),
        use_(use),
        is_used_(view.graph().num_nodes()),
        is_set_up_(view.graph().num_nodes()) {
    for (const Node* node : NeededNodes(view.graph(), {.targets = use.setup})) {
      is_set_up_[node->id()] = true;
    }
    is_needed_ = is_set_up_;
    follows_restored_ = FollowsRestoredVariable();
  }

  GraphSummary Summarize() {
    GraphSummary summary{.shape_conflicts = view_.shape_conflicts()};
    absl::flat_hash_set<Output> listed;
    for (const Output tensor : use_.outputs.empty() ? LikelyOutputs(view_) : use_.outputs) {
      summary.outputs.push_back(Describe(tensor));
      for (const InputInfo& input : summary.outputs.back().inputs) {
        if (listed.insert(input.tensor).second) summary.inputs.push_back(input);
      }
    }
    CountParameters(summary);
    SplitMissingOps(summary);
    return summary;
  }

 private:
  OutputInfo Describe(Output tensor) {
    OutputInfo output{.tensor = tensor, .dtype = view_.Dtype(tensor), .shape = view_.Shape(tensor)};
    // As a target, since an unknown op may not have the output that it is presumed to have.
    Endpoints endpoints{.targets = {tensor.node}};
    for (const Output input : use_.inputs) {
      if (!HasTrait<trait::Placeholder>(*input.node)) endpoints.feeds.push_back(input);
    }
    output.inputs = FindInputs(view_, endpoints);
    for (const InputInfo& input : output.inputs) {
      if (input.is_required) endpoints.feeds.push_back(input.tensor);
    }

    const Nodes used = NeededNodes(view_.graph(), endpoints);
    for (const Node* node : used) {
      is_used_[node->id()] = true;
      if (HasTrait<trait::Random>(*node)) output.random_nodes.push_back(node);
    }
    output.initializers = RemainingInitializers(used);
    endpoints.targets.insert(endpoints.targets.end(), output.initializers.begin(),
                             output.initializers.end());
    const Nodes needed = NeededNodes(view_.graph(), endpoints);
    for (const Node* node : needed) is_needed_[node->id()] = true;
    output.missing_ops = FindMissingOps(needed);
    return output;
  }

  bool HasValue(const Node& node) const {
    return is_set_up_[node.id()] || (use_.has_all_variables && IsVariable(node));
  }

  std::vector<bool> FollowsRestoredVariable() const {
    std::vector<bool> follows(view_.graph().num_nodes());
    Nodes pending = view_.graph().nodes();
    std::erase_if(pending,
                  [&](const Node* node) { return !IsVariable(*node) || !HasValue(*node); });
    while (!pending.empty()) {
      const Node& node = *pending.back();
      pending.pop_back();
      if (follows[node.id()]) continue;
      follows[node.id()] = true;
      for (const Use& use : view_.Edges(node)) pending.push_back(use.node);
    }
    return follows;
  }

  // Never one that would overwrite a restored variable.
  Nodes RemainingInitializers(Nodes used) const {
    std::erase_if(used, [&](const Node* node) { return HasValue(*node); });
    Nodes initializers = FindInitializers(view_, used);
    std::erase_if(initializers, [&](const Node* node) { return follows_restored_[node->id()]; });
    return initializers;
  }

  void CountParameters(GraphSummary& summary) const {
    for (const Node* node : view_.graph().nodes()) {
      if (!is_used_[node->id()]) continue;
      const int64_t room = std::numeric_limits<int64_t>::max() - summary.parameter_count;
      summary.parameter_count += std::min(ParameterCount(*node), room);
      if (IsVariable(*node)) ++summary.variable_count;
    }
  }

  void SplitMissingOps(GraphSummary& summary) const {
    Nodes nodes = view_.graph().nodes();
    std::erase_if(nodes, [&](const Node* node) { return !is_needed_[node->id()]; });
    // Some of these lie in functions, whose nodes are numbered apart.
    absl::flat_hash_set<std::string> needed;
    for (const MissingOp& missing : FindMissingOps(nodes)) needed.insert(missing.reason);
    for (MissingOp& missing : FindMissingOps(view_.graph().nodes())) {
      (needed.contains(missing.reason) ? summary.needed_missing_ops : summary.other_missing_ops)
          .push_back(std::move(missing));
    }
  }

  const GraphView& view_;
  const KnownUse& use_;
  std::vector<bool> is_used_;  // By an output.
  std::vector<bool> is_set_up_;
  std::vector<bool> follows_restored_;
  std::vector<bool> is_needed_;  // By an output, its initialisers or the setup.
};

}  // namespace

int64_t ParameterCount(const Node& node) {
  if (const Constant* constant = node.constant()) {
    const DataType dtype = constant->dtype();
    const bool is_weight = DataTypeIsFloating(dtype) || DataTypeIsQuantized(dtype);
    return is_weight && constant->shape().dims() > 0 ? constant->shape().num_elements() : 0;
  }
  const AttrValue* shape = FindAttr(node, "shape", AttrKind::kShape);
  if (!IsVariable(node) || shape == nullptr) return 0;
  return std::max<int64_t>(shape->shape().num_elements(), 0);
}

GraphSummary SummarizeGraph(const GraphView& view, const KnownUse& use) {
  return Summarizer(view, use).Summarize();
}

}  // namespace graphrun
