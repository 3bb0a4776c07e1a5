#include "runtime/graph/graph.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/core/name_map.h"
#include "runtime/graph/names.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/handle_trait.h"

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
  if (index == 0 && node->is_known()) return static_cast<DataType>(node->first_output_type_);
  return index < node->num_outputs() ? node->info()->output_types[index] : DT_INVALID;
}

std::string Output::name() const { return StrCat(node->name(), ":", index); }

const std::string& Node::requested_device() const {
  static const auto* const none = new std::string;
  return device_ != nullptr ? *device_ : *none;
}

void Node::SetInfo(NodeInfoPtr info) {
  info_ = std::move(info);
  registration_ = info_->registration;
  constant_ =
      is_known() && op() == std::string_view("Const") ? &attrs().at("value").tensor() : nullptr;
  first_output_type_ = is_known() && num_outputs() > 0 ? info_->output_types[0] : DT_INVALID;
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
             trait<trait::TakesStringHandle>() == nullptr &&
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

// Of several nodes with one name, it has the first.
class Graph::NameIndex {
 public:
  explicit NameIndex(const std::vector<const Node*>& nodes) {
    nodes_.reserve(nodes.size());
    for (const Node* node : nodes) Add(node);
  }

  void Add(const Node* node) { nodes_.insert(node); }
  void Remove(std::string_view name) { nodes_.erase(name); }

  const Node* Find(std::string_view name) const {
    const auto found = nodes_.find(name);
    return found == nodes_.end() ? nullptr : *found;
  }

 private:
  // Both the hash and the equality.
  struct ByName {
    using is_transparent = void;

    static std::string_view NameOf(std::string_view name) { return name; }
    static std::string_view NameOf(const Node* node) { return node->name(); }

    size_t operator()(const auto& key) const { return NameHash()(NameOf(key)); }
    bool operator()(const auto& a, const auto& b) const { return NameOf(a) == NameOf(b); }
  };

  absl::flat_hash_set<const Node*, ByName, ByName> nodes_;
};

Graph::Graph(Graph&& other) noexcept : Graph() { *this = std::move(other); }

Graph& Graph::operator=(Graph&& other) noexcept {
  producer_version_ = other.producer_version_;
  functions_.swap(other.functions_);
  order_.swap(other.order_);
  names_ = other.names_.exchange(names_);
  return *this;
}

Graph::~Graph() {
  ForgetNames();
  for (const Node* node : order_) delete node;
}

void Graph::ForgetNames() { delete names_.exchange(nullptr); }

const Node* Graph::NodeNamed(std::string_view name) const {
  NameIndex* names = names_;
  if (names == nullptr) {
    auto made = std::make_unique<NameIndex>(order_);
    if (names_.compare_exchange_strong(names, made.get())) names = made.release();
  }
  return names->Find(name);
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
  auto added = std::make_unique<Node>();
  added->id_ = num_nodes();
  added->functions_ = functions();
  added->inputs_ = std::move(inputs);
  added->SetInfo(std::move(info));
  order_.push_back(added.get());
  const Node* node = added.release();
  SetRequestedDevice(node, std::move(device));
  SetControlInputs(node, std::move(control_inputs));
  if (NameIndex* const names = names_) names->Add(node);
  return node;
}

void Graph::ReplaceNode(const Node* node, NodeInfoPtr info, std::vector<Output> inputs) {
  NameIndex* const names = node->name() == info->name ? nullptr : names_.load();
  if (names != nullptr) names->Remove(node->name());
  Mutable(node)->SetInfo(std::move(info));
  Mutable(node)->inputs_ = std::move(inputs);
  if (names != nullptr) names->Add(node);
}

void Graph::SetRequestedDevice(const Node* node, std::string device) {
  Mutable(node)->device_ =
      device.empty() ? nullptr : std::make_unique<std::string>(std::move(device));
}

void Graph::SetInput(const Node* node, int index, Output source) {
  Mutable(node)->inputs_.at(index) = source;
}

void Graph::SetControlInputs(const Node* node, std::vector<const Node*> control_inputs) {
  if (control_inputs.size() > 1) {
    absl::flat_hash_set<const Node*> seen(control_inputs.size());
    std::erase_if(control_inputs,
                  [&seen](const Node* input) { return !seen.insert(input).second; });
  }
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
  std::vector<const Node*> kept;
  kept.reserve(order_.size());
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
        kept.push_back(node);
        path.pop_back();
      }
    }
  }

  std::vector<int> old_ids(kept.size());
  for (int id = 0; id < std::ssize(kept); ++id)
    old_ids[id] = std::exchange(Mutable(kept[id])->id_, id);
  for (size_t id = 0; id < order_.size(); ++id) {
    if (!reached[id]) delete order_[id];
  }
  order_ = std::move(kept);
  ForgetNames();
  return old_ids;
}

}  // namespace graphrun
