#include "runtime/graph/graph.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/graph/names.h"
#include "runtime/registry/dataset_traits.h"

namespace graphrun {
namespace {

bool RefersToState(DataType dtype) { return IsRefType(dtype) || dtype == DT_RESOURCE; }

}  // namespace

ControlFlow ControlFlowOf(std::string_view op) {
  const RegisteredOp* registration = FindOp(op).value_or(nullptr);
  const ControlFlow* role = registration == nullptr ? nullptr : registration->trait<ControlFlow>();
  return role == nullptr ? ControlFlow::kNone : *role;
}

NodeInfoPtr MakeInternalNodeInfo(std::string name, std::string_view op, AttrMap attrs,
                                 DataTypeVector input_types, DataTypeVector output_types) {
  return std::make_shared<NodeInfo>(NodeInfo{std::move(name), std::string(op), FindOp(op).value(),
                                             std::move(attrs), std::move(input_types),
                                             std::move(output_types)});
}

DataType Output::dtype() const {
  return index < node->num_outputs() ? node->info()->output_types[index] : DT_INVALID;
}

std::string Output::name() const { return StrCat(node->name(), ":", index); }

const Constant* Node::constant() const {
  return op() == "Const" && is_known() ? &attrs().at("value").tensor() : nullptr;
}

void Node::SetInfo(NodeInfoPtr info) {
  info_ = std::move(info);
  const ControlFlow* role = trait<ControlFlow>();
  control_flow_ = role == nullptr ? ControlFlow::kNone : *role;
  runs_functions_ =
      is_known() && absl::c_any_of(info_->registration->def.attrs, [](const AttrDef& attr) {
        return attr.kind == AttrKind::kFunc;
      });
  // A function that is called as a stateless one may still have effects.
  is_pure_ = is_known() && !runs_functions_ && !info_->registration->def.is_stateful &&
             control_flow_ == ControlFlow::kNone && trait<trait::Placeholder>() == nullptr &&
             trait<trait::UsesDatasets>() == nullptr &&
             absl::c_none_of(info_->input_types, RefersToState) &&
             absl::c_none_of(info_->output_types, RefersToState);
}

Output BehindIdentities(Output tensor) {
  while (tensor.node->op() == "Identity") tensor = tensor.node->input(0);
  return tensor;
}

bool IsLoopVariable(const Node& node) {
  return absl::c_any_of(node.inputs(),
                        [&node](Output input) { return IsBackEdge(*input.node, node); });
}

const Node* Graph::NodeNamed(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

StatusOr<const Node*> Graph::FindNode(std::string_view name) const {
  if (const Node* node = NodeNamed(name)) return node;
  std::vector<std::string_view> names;
  for (const Node* node : order_) names.push_back(node->name());
  const std::vector<std::string_view> similar = SimilarNames(name, names);
  const std::string advice =
      similar.empty() ? "" : StrCat("; did you mean '", StrJoin(similar, "' or '"), "'?");
  return errors::NotFound("the graph has no node '", name, "'", advice);
}

StatusOr<Output> Graph::FindTensor(std::string_view name) const {
  const TensorName parsed = ParseTensorName(name);
  TF_ASSIGN_OR_RETURN(const Node* node, FindNode(parsed.node));
  if (parsed.index < node->num_outputs() || !node->is_known()) return node->output(parsed.index);
  if (node->num_outputs() == 0) {
    return errors::InvalidArgument(*node, " has no outputs; it can only be run as a target");
  }
  return errors::InvalidArgument(*node, " has no output ", parsed.index, "; its last is '",
                                 node->output(node->num_outputs() - 1).name(), "'");
}

std::string Graph::UniqueName(std::string_view base) const {
  std::string name(base);
  for (int suffix = 1; NodeNamed(name) != nullptr; ++suffix) name = StrCat(base, "_", suffix);
  return name;
}

const Node* Graph::AddNode(NodeInfoPtr info, std::vector<Output> inputs,
                           std::vector<const Node*> control_inputs, std::string device) {
  Node* node = owned_.emplace_back(std::make_unique<Node>()).get();
  node->id_ = num_nodes();
  node->device_ = std::move(device);
  node->functions_ = functions();
  node->inputs_ = std::move(inputs);
  node->SetInfo(std::move(info));
  SetControlInputs(node, std::move(control_inputs));
  order_.push_back(node);
  by_name_.emplace(node->name(), node);
  return node;
}

void Graph::ReplaceNode(const Node* node, NodeInfoPtr info, std::vector<Output> inputs) {
  by_name_.erase(node->name());
  Mutable(node)->SetInfo(std::move(info));
  Mutable(node)->inputs_ = std::move(inputs);
  by_name_.emplace(node->name(), node);
}

void Graph::SetInput(const Node* node, int index, Output source) {
  Mutable(node)->inputs_.at(index) = source;
}

void Graph::SetControlInputs(const Node* node, std::vector<const Node*> control_inputs) {
  absl::flat_hash_set<const Node*> seen;
  std::erase_if(control_inputs, [&seen](const Node* input) { return !seen.insert(input).second; });
  Mutable(node)->control_inputs_ = std::move(control_inputs);
}

std::vector<int> Graph::KeepOnly(const Node* root) {
  // Depth first, which puts a node soon after its inputs, while they are still in cache.
  struct Visit {
    const Node* node;
    size_t next_edge;
  };
  std::vector<bool> reached(order_.size());
  std::vector<const Node*> starts = {root};
  std::vector<Visit> path;
  const auto enter = [&](const Node* node) {
    if (!reached[node->id()]) path.push_back({node, 0});
    reached[node->id()] = true;
  };
  order_.clear();
  for (size_t i = 0; i < starts.size(); ++i) {
    enter(starts[i]);
    while (!path.empty()) {
      const Node* node = path.back().node;
      const size_t edge = path.back().next_edge++;
      const size_t data_edges = node->inputs().size();
      if (edge < data_edges && IsBackEdge(*node->inputs()[edge].node, *node)) {
        starts.push_back(node->inputs()[edge].node);
      } else if (edge < data_edges) {
        enter(node->inputs()[edge].node);
      } else if (edge - data_edges < node->control_inputs().size()) {
        enter(node->control_inputs()[edge - data_edges]);
      } else {
        order_.push_back(node);
        path.pop_back();
      }
    }
  }

  by_name_.clear();
  std::vector<std::unique_ptr<Node>> kept;
  std::vector<int> old_ids;
  for (const Node* node : order_) {
    old_ids.push_back(node->id());
    kept.push_back(std::move(owned_[node->id()]));
    kept.back()->id_ = static_cast<int>(kept.size()) - 1;
    by_name_.emplace(node->name(), node);
  }
  owned_ = std::move(kept);
  return old_ids;
}

}  // namespace graphrun
