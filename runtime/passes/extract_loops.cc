#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/node_copier.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Runs `body` until none of the `carried` values that it returns first is live. Its other results
// are the outputs. Its feeds are the `invariants`, the other inputs, which only the first iteration
// sees, and the carried values, and these last two overlap where a loop variable is both.
REGISTER_OP("_Loop")
    .Attr("body: func")
    .Attr("invariants: int")
    .Attr("carried: int")
    .SetIsStateful()
    .SetIsInternal()
    .Trait(ControlFlow::kLoop);

// An Identity that does what an Enter, Exit or NextIteration does within one iteration.
StatusOr<NodeInfoPtr> AsIdentity(const Node& node) {
  const DataType dtype = node.output(0).dtype();
  return MakeNodeInfoForInputs(node.name(), IsRefType(dtype) ? "RefIdentity" : "Identity", {},
                               {dtype});
}

using NameCounts = absl::flat_hash_map<std::string, int>;

class LoopExtractor {
 public:
  LoopExtractor(Graph* graph, const LoopNodes& nodes, const std::vector<int>& depths,
                NameCounts* repeats)
      : graph_(graph),
        nodes_(nodes),
        depths_(depths),
        repeats_(repeats),
        body_{graph->EmptyLike()} {}

  Status Run() && {
    Classify();
    AddFeeds();
    copier_.Copy(inner_nodes_);
    TF_RETURN_IF_ERROR(AddResults());
    return ReplaceInGraph();
  }

 private:
  // Whether `node` plays this part in the loop itself, rather than in one inside it.
  bool Is(const Node& node, ControlFlow role) const {
    return node.control_flow() == role &&
           depths_[node.id()] == (role == ControlFlow::kExit ? 0 : 1);
  }

  // Whether the node only joins a variable's first value with its later ones. It then needs no
  // step: both arrive through one feed.
  bool IsPlainVariable(const Node& node, const absl::flat_hash_map<const Node*, int>& uses,
                       const absl::flat_hash_set<const Node*>& read_past_first_output) const {
    if (!Is(node, ControlFlow::kMerge) || node.num_inputs() != 2) return false;
    if (!node.control_inputs().empty() || read_past_first_output.contains(&node)) return false;
    const auto is_own = [&](const Node& input, ControlFlow role) {
      return Is(input, role) && uses.at(&input) == 1 &&
             input.output(0).dtype() == node.output(0).dtype();
    };
    const Node& enter = *node.input(0).node;
    return is_own(enter, ControlFlow::kEnter) && !enter.attrs().at("is_constant").b() &&
           is_own(*node.input(1).node, ControlFlow::kNextIteration);
  }

  void Classify() {
    absl::flat_hash_map<const Node*, int> uses;
    absl::flat_hash_set<const Node*> read_past_first_output;
    for (const Node* node : nodes_) {
      for (const Node* input : node->control_inputs()) ++uses[input];
      for (const Output input : node->inputs()) {
        ++uses[input.node];
        if (input.index > 0) read_past_first_output.insert(input.node);
      }
    }
    absl::flat_hash_set<const Node*> taken;
    for (const Node* node : nodes_) {
      if (!IsPlainVariable(*node, uses, read_past_first_output)) continue;
      variables_.push_back(node);
      taken.insert({node, node->input(0).node, node->input(1).node});
    }
    for (const Node* node : nodes_) {
      if (taken.contains(node)) continue;
      if (Is(*node, ControlFlow::kEnter)) {
        (node->attrs().at("is_constant").b() ? invariants_ : first_values_).push_back(node);
      } else if (Is(*node, ControlFlow::kNextIteration)) {
        later_values_.push_back(node);
      } else {
        (Is(*node, ControlFlow::kExit) ? exits_ : inner_nodes_).push_back(node);
      }
    }
  }

  void AddFeed(const Node* node) {
    copier_.Substitute(node, body_.AddFeed(node->name(), node->output(0).dtype(), {},
                                           CallGraph::Liveness::kMayBeDead));
  }

  void AddFeeds() {
    // A constant moves into the body, where rewrites can see its value.
    std::erase_if(invariants_, [this](const Node* enter) {
      const Output value = enter->input(0);
      if (UnconditionalConstant(value) == nullptr || !enter->control_inputs().empty()) return false;
      copier_.Substitute(enter, body_.graph.AddNode(value.node->info(), {}));
      return true;
    });
    for (const auto* group : {&invariants_, &first_values_, &variables_, &later_values_}) {
      for (const Node* node : *group) AddFeed(node);
    }
  }

  Status AddResults() {
    std::vector<const Node*> ends;
    for (const Node* merge : variables_) ends.push_back(merge->input(1).node);
    ends.insert(ends.end(), later_values_.begin(), later_values_.end());
    ends.insert(ends.end(), exits_.begin(), exits_.end());

    std::vector<Output> results;
    DataTypeVector types;
    for (const Node* end : ends) {
      Output value = copier_.CopyOf(end->input(0));
      // A variable is read when its reader's turn comes, not at the end of the iteration.
      if (!end->control_inputs().empty() || value.dtype() != end->output(0).dtype()) {
        TF_ASSIGN_OR_RETURN(NodeInfoPtr info, AsIdentity(*end));
        value =
            body_.graph.AddNode(std::move(info), {value}, copier_.CopiesOf(end->control_inputs()))
                ->output(0);
      }
      results.push_back(value);
      types.push_back(end->output(0).dtype());
    }
    body_.SetResults(std::move(results), {}, std::move(types));
    return OkStatus();
  }

  Status ReplaceInGraph() {
    const std::string name = nodes_.front()->attrs().at("frame_name").s();
    std::vector<const Node*> enters = invariants_;
    enters.insert(enters.end(), first_values_.begin(), first_values_.end());
    for (const Node* merge : variables_) enters.push_back(merge->input(0).node);

    std::vector<Output> inputs;
    DataTypeVector input_types;
    for (const Node* enter : enters) {
      TF_ASSIGN_OR_RETURN(NodeInfoPtr info, AsIdentity(*enter));
      graph_->ReplaceNode(enter, std::move(info), enter->inputs());
      inputs.push_back(enter->output(0));
      input_types.push_back(inputs.back().dtype());
    }
    DataTypeVector output_types;
    for (const Node* exit : exits_) output_types.push_back(exit->output(0).dtype());

    AttrMap attrs = {
        {"body", NameAttrList{name, {}, std::make_shared<CallGraph>(std::move(body_))}},
        {"invariants", static_cast<int64_t>(invariants_.size())},
        {"carried", static_cast<int64_t>(variables_.size() + later_values_.size())}};
    // Any number of loops may share a name, and counting through them for each would be quadratic.
    const std::string base =
        graph_->NodeNamed(name) == nullptr ? name : StrCat(name, "_", ++(*repeats_)[name]);
    const Node* loop =
        graph_->AddNode(MakeInternalNodeInfo(graph_->UniqueName(base), "_Loop", std::move(attrs),
                                             std::move(input_types), std::move(output_types)),
                        std::move(inputs));
    for (int i = 0; i < std::ssize(exits_); ++i) {
      TF_ASSIGN_OR_RETURN(NodeInfoPtr info, AsIdentity(*exits_[i]));
      graph_->ReplaceNode(exits_[i], std::move(info), {loop->output(i)});
      graph_->SetControlInputs(exits_[i], {});
    }
    return OkStatus();
  }

  Graph* graph_;
  const LoopNodes& nodes_;
  const std::vector<int>& depths_;
  NameCounts* repeats_;
  CallGraph body_;
  NodeCopier copier_{&body_.graph};

  std::vector<const Node*> invariants_;    // Constant Enters.
  std::vector<const Node*> variables_;     // The Merges that IsPlainVariable accepts.
  std::vector<const Node*> first_values_;  // The other Enters.
  std::vector<const Node*> later_values_;  // The other NextIterations.
  std::vector<const Node*> exits_;
  std::vector<const Node*> inner_nodes_;
};

}  // namespace

Status ExtractLoops(CallGraph* call) {
  if (absl::c_none_of(call->graph.nodes(), std::mem_fn(&Node::is_loop_boundary))) return OkStatus();
  TF_ASSIGN_OR_RETURN(const std::vector<int> depths, LoopDepths(call->graph));
  NameCounts repeats;
  for (const LoopNodes& nodes : FindOutermostLoops(call->graph, depths)) {
    TF_RETURN_IF_ERROR(LoopExtractor(&call->graph, nodes, depths, &repeats).Run());
  }
  call->Prune();
  return CheckNoLoopWaitsForItself(call->graph);
}

}  // namespace graphrun
