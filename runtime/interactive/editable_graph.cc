#include "runtime/interactive/editable_graph.h"

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/executor/session.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export_parts.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/graph_inference.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_copier.h"
#include "runtime/graph/scopes.h"
#include "runtime/interactive/client_nodes.h"
#include "runtime/interactive/import_part.h"

namespace graphrun {
namespace {

Output NamesakeIn(const Graph& graph, Output tensor) {
  return {graph.NodeNamed(tensor.node->name()), tensor.index};
}

std::vector<std::string> NamesOfTensors(const std::vector<Output>& tensors) {
  std::vector<std::string> names;
  for (const Output tensor : tensors) names.push_back(tensor.name());
  return names;
}

Status CheckReaches(const Snapshot& snapshot, const std::vector<Output>& xs) {
  std::vector<bool> is_needed(snapshot.graph->num_nodes());
  for (const Node* node : NeededNodes(*snapshot.graph, snapshot.endpoints)) {
    is_needed[node->id()] = true;
  }
  for (const Output x : xs) {
    if (is_needed[NamesakeIn(*snapshot.graph, x).node->id()]) continue;
    return errors::InvalidArgument("there is no gradient for '", x.name(), "', on which '",
                                   StrJoin(NamesOfTensors(snapshot.endpoints.fetches), "', '"),
                                   "' does not depend");
  }
  return OkStatus();
}

}  // namespace

// The shapes of a copy of the graph, which grows along with it.
class EditableGraph::Inference {
 public:
  explicit Inference(const EditableGraph& owner)
      : copy_(owner.context_.EmptyLike()),
        shapes_(copy_, {.uses_hints = true, .follows_control_flow = true}) {
    NodeCopier(&copy_).Copy(owner.order_);
    GraphInference::GivenShapes given;
    for (const auto& [tensor, shape] : owner.stated_shapes_) {
      given[CopyOf(tensor).node].emplace_back(tensor.index, shape);
    }
    shapes_.Run(std::move(given), {});
  }

  // After an error, the copy has a node that the graph must not get.
  Status Add(const NodeInfoPtr& info, std::vector<Output> inputs) {
    for (Output& input : inputs) input = CopyOf(input);
    const size_t failures = shapes_.failures().size();
    shapes_.Infer(*copy_.AddNode(info, std::move(inputs)));
    return shapes_.failures().size() == failures ? OkStatus() : shapes_.failures().back().second;
  }

  Output CopyOf(Output tensor) const { return NamesakeIn(copy_, tensor); }
  ShapeRefiner& refiner() { return shapes_.refiner(); }

 private:
  Graph copy_;
  GraphInference shapes_;
};

EditableGraph::EditableGraph() = default;
EditableGraph::~EditableGraph() = default;

Status EditableGraph::CheckIsOurs(const Node* node) const {
  if (node == nullptr) return errors::InvalidArgument("an operation is null");
  if (node->id() < nodes_.num_nodes() && nodes_.nodes()[node->id()] == node) return OkStatus();
  return errors::InvalidArgument(*node, " belongs to another graph");
}

Status EditableGraph::CheckIsOurs(Output tensor) const {
  TF_RETURN_IF_ERROR(CheckIsOurs(tensor.node));
  const Node& node = *tensor.node;
  if (tensor.index >= 0 && (tensor.index < node.num_outputs() || !node.is_known())) {
    return OkStatus();
  }
  return errors::OutOfRange(node, " has no output ", tensor.index);
}

EditableGraph::Inference& EditableGraph::CurrentInference() {
  if (inference_ == nullptr) inference_ = std::make_unique<Inference>(*this);
  return *inference_;
}

StatusOr<const Node*> EditableGraph::Add(const NodeDraft& draft) {
  const std::lock_guard lock(mutex_);
  if (!IsValidNodeName(draft.name)) {
    return errors::InvalidArgument("'", draft.name, "' is not a valid node name");
  }
  if (nodes_.NodeNamed(draft.name) != nullptr) {
    return errors::InvalidArgument("the graph already has a node '", draft.name, "'");
  }
  DataTypeVector types;
  Status status;
  for (const Output input : draft.inputs) status.Update(CheckIsOurs(input));
  for (const Node* input : draft.control_inputs) status.Update(CheckIsOurs(input));
  TF_RETURN_IF_ERROR(errors::WithContext(status, "an input of node '", draft.name, "'"));
  for (const Output input : draft.inputs) types.push_back(input.dtype());
  TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                      MakeNodeForCall(draft.name, draft.call, types, context_.functions()));
  info = MarkedAsClients(std::move(info));
  if (status = CurrentInference().Add(info, draft.inputs); !status.ok()) {
    inference_.reset();
    return status;
  }
  snapshot_.reset();
  return order_.emplace_back(
      nodes_.AddNode(std::move(info), draft.inputs, draft.control_inputs, draft.device));
}

StatusOr<MergeResult> EditableGraph::Merge(const Graph& source, const MergeOptions& options) {
  const std::lock_guard lock(mutex_);
  for (const auto& [port, substitute] : options.substitutes) {
    const bool is_control = port.second == MergeOptions::kControl;
    const Status status = is_control ? CheckIsOurs(substitute.node) : CheckIsOurs(substitute);
    TF_RETURN_IF_ERROR(errors::WithContext(status, "the mapping of '", port.first, "'"));
  }
  for (const Node* input : options.control_inputs) TF_RETURN_IF_ERROR(CheckIsOurs(input));
  TF_ASSIGN_OR_RETURN(auto functions, CombineLibraries(context_.functions(), source.functions()));
  TF_ASSIGN_OR_RETURN(MergeResult result, MergeNodes(source, options, &nodes_));

  order_.insert(order_.end(), nodes_.nodes().begin() + std::ssize(order_), nodes_.nodes().end());
  int version = context_.producer_version();
  if (source.num_nodes() > 0) version = std::min(version, source.producer_version());
  inference_.reset();
  snapshot_.reset();
  context_ = Graph(version, std::move(functions));
  return result;
}

StatusOr<MergeResult> EditableGraph::Import(std::string_view graph_def,
                                            const MergeOptions& options) {
  TF_ASSIGN_OR_RETURN(const Graph part, ImportPart(graph_def, options, EmptyLike().functions()));
  return Merge(part, options);
}

StatusOr<std::vector<Output>> EditableGraph::AddGradients(
    const std::vector<Output>& ys, const std::vector<Output>& xs,
    const std::vector<Output>& initial_gradients, const std::string& scope) {
  const std::lock_guard lock(mutex_);
  for (const Output x : xs) TF_RETURN_IF_ERROR(CheckIsOurs(x));
  for (const Output gradient : initial_gradients) TF_RETURN_IF_ERROR(CheckIsOurs(gradient));
  TF_ASSIGN_OR_RETURN(const Snapshot snapshot, SnapshotWith({.fetches = ys}));
  TF_RETURN_IF_ERROR(CheckReaches(snapshot, xs));
  if (!scope.empty() && (!IsValidNodeName(scope) || UsesScope(nodes_, scope))) {
    return errors::InvalidArgument("the prefix '", scope, "' is in use, or is not a valid name");
  }
  const GradientRequest request{.ys = NamesOfTensors(ys),
                                .xs = NamesOfTensors(xs),
                                .initial_gradients = NamesOfTensors(initial_gradients),
                                .unconnected = GradientRequest::Unconnected::kZeros,
                                .scope = scope};
  TF_ASSIGN_OR_RETURN(const GradientGraph result, graphrun::AddGradients(*snapshot.graph, request));
  AdoptRewrite(result.graph);
  std::vector<Output> gradients;
  for (const GradientGraph::Tensors& gradient : result.gradients) {
    TF_ASSIGN_OR_RETURN(gradients.emplace_back(), nodes_.FindTensor(gradient.values));
  }
  return gradients;
}

// Nodes that the rewrite dropped, such as those of a loop that became a While, stay unused.
void EditableGraph::AdoptRewrite(const Graph& rewritten) {
  std::vector<const Node*> order;
  for (const Node* node : rewritten.nodes()) {
    const Node* ours = nodes_.NodeNamed(node->name());
    if (ours == nullptr) {
      ours = nodes_.AddNode(node->info(), {}, {}, node->requested_device());
    } else if (ours->info() != node->info()) {
      retained_.push_back(ours->info());
    }
    order.push_back(ours);
  }
  for (const Node* node : rewritten.nodes()) {
    std::vector<Output> inputs;
    for (const Output input : node->inputs()) inputs.push_back(NamesakeIn(nodes_, input));
    std::vector<const Node*> control_inputs;
    for (const Node* input : node->control_inputs()) control_inputs.push_back(order[input->id()]);
    nodes_.ReplaceNode(order[node->id()], node->info(), std::move(inputs));
    nodes_.SetControlInputs(order[node->id()], std::move(control_inputs));
  }
  absl::c_copy_if(order_, std::back_inserter(order),
                  [&](const Node* node) { return rewritten.NodeNamed(node->name()) == nullptr; });
  order_ = std::move(order);
  if (context_.functions() != nullptr) {
    retained_.push_back(context_.functions()->shared_from_this());
  }
  snapshot_.reset();
  inference_.reset();
  uses_ = UseLists(Graph());
  nodes_in_uses_ = 0;
}

const Node* EditableGraph::NodeNamed(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return nodes_.NodeNamed(name);
}

const Node* EditableGraph::NodeWithId(size_t id) const {
  const std::lock_guard lock(mutex_);
  return id < nodes_.nodes().size() ? nodes_.nodes()[id] : nullptr;
}

std::vector<Use> EditableGraph::UsesOf(const Node& node) {
  const std::lock_guard lock(mutex_);
  for (; nodes_in_uses_ < nodes_.num_nodes(); ++nodes_in_uses_) {
    uses_.AddEdgesInto(*nodes_.nodes()[nodes_in_uses_]);
  }
  const absl::Span<const Use> uses = uses_.Of(node);
  return {uses.begin(), uses.end()};
}

StatusOr<PartialTensorShape> EditableGraph::ShapeOf(Output tensor) {
  const std::lock_guard lock(mutex_);
  TF_RETURN_IF_ERROR(CheckIsOurs(tensor));
  Inference& inference = CurrentInference();
  return inference.refiner().ShapeOf(inference.CopyOf(tensor));
}

Status EditableGraph::RefineShape(Output tensor, const PartialTensorShape& shape) {
  const std::lock_guard lock(mutex_);
  TF_RETURN_IF_ERROR(CheckIsOurs(tensor));
  if (tensor.index >= tensor.node->num_outputs()) {
    return errors::OutOfRange(*tensor.node, " is not known to have an output ", tensor.index);
  }
  ShapeRefiner& refiner = CurrentInference().refiner();
  const Output copy = CurrentInference().CopyOf(tensor);
  const PartialTensorShape known = refiner.ShapeOf(copy);
  if (!refiner.Refine(copy, shape)) {
    return errors::InvalidArgument("'", tensor.name(), "' has shape ", known, ", which ", shape,
                                   " does not fit");
  }
  if (refiner.ShapeOf(copy) != known) stated_shapes_[tensor] = refiner.ShapeOf(copy);
  return OkStatus();
}

StatusOr<Tensor> EditableGraph::EvaluateConstant(Output tensor) {
  std::unique_lock lock(mutex_);
  TF_ASSIGN_OR_RETURN(const Snapshot snapshot, SnapshotWith({.fetches = {tensor}}));
  const auto is_pure = std::mem_fn(&Node::is_pure);
  if (!absl::c_all_of(NeededNodes(*snapshot.graph, snapshot.endpoints), is_pure)) {
    Inference& inference = CurrentInference();
    const Tensor value = inference.refiner().FactsOf(inference.CopyOf(tensor)).value;
    return value.IsInitialized() ? value.DeepCopy() : value;
  }
  lock.unlock();
  TF_ASSIGN_OR_RETURN(std::vector<Tensor> results,
                      Session(snapshot.graph, {.threads = 1}).Run({}, {tensor.name()}));
  return std::move(results.front());
}

Graph EditableGraph::EmptyLike() const {
  const std::lock_guard lock(mutex_);
  return context_.EmptyLike();
}

StatusOr<std::string> EditableGraph::ExportNode(const Node& node) const {
  const std::lock_guard lock(mutex_);
  proto::NodeDef def;
  TF_RETURN_IF_ERROR(graphrun::ExportNode(nodes_, node, &def));
  RemoveClientMark(&def);
  return def.SerializeAsString();
}

StatusOr<Snapshot> EditableGraph::TakeSnapshot(const Endpoints& endpoints) {
  const std::lock_guard lock(mutex_);
  return SnapshotWith(endpoints);
}

StatusOr<Snapshot> EditableGraph::SnapshotWith(const Endpoints& endpoints) {
  if (snapshot_ == nullptr) {
    auto copy = std::make_shared<Graph>(context_.EmptyLike());
    NodeCopier(copy.get()).Copy(order_);
    snapshot_ = std::move(copy);
  }
  Snapshot snapshot{snapshot_, endpoints};
  for (std::vector<Output>* tensors : {&snapshot.endpoints.feeds, &snapshot.endpoints.fetches}) {
    for (Output& tensor : *tensors) {
      TF_RETURN_IF_ERROR(CheckIsOurs(tensor));
      tensor = NamesakeIn(*snapshot_, tensor);
    }
  }
  for (const Node*& target : snapshot.endpoints.targets) {
    TF_RETURN_IF_ERROR(CheckIsOurs(target));
    target = snapshot_->NodeNamed(target->name());
  }
  return snapshot;
}

}  // namespace graphrun
