#include "runtime/graph/node_linker.h"

#include <functional>
#include <queue>
#include <utility>

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/limit_errors.h"
#include "runtime/core/protobuf_releases.h"
#include "runtime/graph/callee.h"
#include "runtime/graph/import_old_forms.h"
#include "runtime/registry/attr_proto.h"

namespace graphrun {
namespace {

// An unknown op has as many outputs as its consumers ask for, up to this.
constexpr int kMaxOutputsOfUnknownOp = 1 << 12;

// Learns an output of an unknown op from a consumer.
void NoteUse(NodeInfo* unknown, int output, DataType dtype) {
  if (output >= kMaxOutputsOfUnknownOp) return;
  DataTypeVector& types = unknown->output_types;
  if (output >= static_cast<int>(types.size())) types.resize(output + 1, DT_INVALID);
  if (types[output] == DT_INVALID || types[output] == BaseType(dtype)) types[output] = dtype;
}

bool IsControlInput(std::string_view text) { return text.starts_with('^'); }

bool HasRole(const NodeInfo& node, ControlFlow wanted) {
  const ControlFlow* role = node.trait<ControlFlow>();
  return role != nullptr && *role == wanted;
}

}  // namespace

void NodeLinker::Reserve(size_t count) {
  nodes_.reserve(nodes_.size() + count);
  index_by_name_.reserve(nodes_.size() + count);
}

Status NodeLinker::Declare(EncodedNode def) {
  const NodeFields fields = def.Fields();
  const std::string_view attrs = fields.attrs.value_or("");
  const Spelling spelling{{fields.op.data(), fields.op.size()},
                          {attrs.data(), attrs.size()},
                          absl::c_find_if(fields.inputs, IsControlInput) - fields.inputs.begin()};
  if (const auto example = examples_.find(spelling); fields.attrs && example != examples_.end()) {
    return Enlist(def, fields, [&](PendingNode* node) {
      const NodeInfo& like = *example->second;
      node->info = node->signature =
          std::make_shared<NodeInfo>(NodeInfo{std::string(fields.name), like.op, like.registration,
                                              like.attrs, like.input_types, like.output_types});
      return OkStatus();
    });
  }

  ScratchArena scratch;
  const proto::NodeDef& message = def.Decode(scratch.get());
  if (HasOldForm(message)) {
    for (proto::NodeDef& part : InCurrentForm(message, /*is_in_function=*/bindings_ != nullptr)) {
      auto* const kept = NewMessage<proto::NodeDef>(&rewritten_);
      *kept = std::move(part);
      TF_RETURN_IF_ERROR(Enlist(EncodedNode(kept), EncodedNode(kept).Fields(),
                                [&](PendingNode* node) { return Decode(*kept, node); }));
    }
    return OkStatus();
  }
  TF_RETURN_IF_ERROR(Enlist(def, fields, [&](PendingNode* node) { return Decode(message, node); }));
  // Few constants are alike, and each of the other kinds has something of its own.
  const PendingNode& node = nodes_.back();
  if (fields.attrs && fields.op != "Const" && node.unknown == nullptr &&
      node.info == node.signature) {
    examples_.emplace(spelling, node.info.get());
  }
  return OkStatus();
}

absl::Span<const NodeLinker::Edge> NodeLinker::InputsOf(const PendingNode& node) const {
  return absl::MakeSpan(edges_).subspan(node.first_edge, node.num_inputs);
}

// For the inputs and outputs that a file does not spell out one by one. A few bytes can ask for a
// million of them.
Status NodeLinker::CountTensors(int64_t added) {
  constexpr int64_t kAlwaysAllowed = 1 << 22;
  const int64_t most = kAlwaysAllowed + 4 * GetLimit(Limit::kNodes);
  tensor_count_ += std::max<int64_t>(added, 0);
  if (tensor_count_ <= most) return OkStatus();
  return LimitExceeded(Limit::kNodes,
                       StrCat("the nodes have more than ", most, " inputs and outputs"));
}

// `fill` sets the infos.
Status NodeLinker::Enlist(EncodedNode def, const NodeFields& fields,
                          absl::FunctionRef<Status(PendingNode*)> fill) {
  if (!index_by_name_.emplace(fields.name, nodes_.size()).second) {
    return errors::InvalidArgument("two nodes are named '", fields.name, "'");
  }
  if (fields.op.empty()) return errors::InvalidArgument("node '", fields.name, "' has no op");
  nodes_.push_back({.def = def, .has_device = !fields.device.empty()});
  TF_RETURN_IF_ERROR(fill(&nodes_.back()));
  const NodeInfo& info = *nodes_.back().info;
  TF_RETURN_IF_ERROR(CountTensors(std::ssize(info.input_types) - std::ssize(fields.inputs)));
  return CountTensors(std::ssize(info.output_types));
}

Status NodeLinker::Decode(const proto::NodeDef& def, PendingNode* node) const {
  StatusOr<AttrMap> attrs = AttrMapFromProto(
      def.attr(),
      [this](const proto::TensorProto& tensor) { return library_.file().MakeConstant(tensor); },
      bindings_);
  TF_RETURN_IF_ERROR(errors::WithContext(attrs.status(), "node '", def.name(), "'"));

  TF_ASSIGN_OR_RETURN(const Callee callee, FindCallee(def.op(), &library_));
  if (callee.op != nullptr && !callee.is_function) {
    const AttrRules::Changes changes = library_.attr_rules().ChangesFor(def, callee.op->def);
    for (const std::string& name : changes.dropped) attrs->Erase(name);
    for (const auto& [name, value] : changes.added) attrs->Set(name, value);
  }
  if (callee.op != nullptr) {
    TF_ASSIGN_OR_RETURN(node->signature, MakeNodeInfo(def.name(), *callee.op, *std::move(attrs)));
    TF_ASSIGN_OR_RETURN(node->info, RunnableForm(callee, node->signature));
    return OkStatus();
  }
  const auto unknown =
      std::make_shared<NodeInfo>(NodeInfo{def.name(), def.op(), nullptr, *std::move(attrs)});
  node->unknown = unknown.get();
  node->info = node->signature = unknown;
  return OkStatus();
}

void NodeLinker::Adopt(const Node* node) {
  index_by_name_.emplace(node->name(), nodes_.size());
  nodes_.push_back({.info = node->info(), .signature = node->info(), .added = node});
}

int NodeLinker::Find(std::string_view name) const {
  // Most inputs come just before their reader, and those nodes are in the cache.
  constexpr int kNear = 4;
  for (int i = resolving_ - 1; i >= std::max(0, resolving_ - kNear); --i) {
    if (nodes_[i].signature->name == name) return i;
  }
  const auto found = index_by_name_.find(name);
  return found == index_by_name_.end() ? -1 : found->second;
}

Status NodeLinker::Link(Resolver resolve) {
  for (int i = 0; i < std::ssize(nodes_); ++i) {
    if (nodes_[i].added != nullptr) continue;
    TF_RETURN_IF_ERROR(errors::WithContext(ResolveInputs(i, resolve), *nodes_[i].signature));
  }
  return AddNodesInOrder();
}

Status NodeLinker::ResolveInputs(int index, Resolver resolve) {
  resolving_ = index;
  PendingNode& node = nodes_[index];
  node.first_edge = static_cast<int>(edges_.size());
  const NodeFields fields = node.def.Fields();
  for (const std::string_view text : fields.inputs) {
    if (IsControlInput(text)) {
      edges_.push_back({{Find(text.substr(1)), 0}, index});
      ++node.num_control_inputs;
      if (edges_.back().source.node >= 0) continue;
      return errors::InvalidArgument("input '", text, "' names no node of the graph");
    }
    resolved_.clear();
    TF_RETURN_IF_ERROR(resolve(text, &resolved_));
    TF_RETURN_IF_ERROR(CountTensors(std::ssize(resolved_) - 1));
    if (node.num_control_inputs > 0) {
      return errors::InvalidArgument("input '", text, "' follows a control input");
    }
    for (const Source source : resolved_) edges_.push_back({source, index});
    node.num_inputs += static_cast<int>(resolved_.size());
  }
  for (int i = node.first_edge; i < std::ssize(edges_); ++i) {
    PendingNode& source = nodes_[edges_[i].source.node];
    const bool is_data = i < node.first_edge + node.num_inputs;
    if (source.added != nullptr || (is_data && ClosesLoop(edges_[i].source, node))) continue;
    edges_[i].next_waiting = std::exchange(source.first_waiting, i);
    ++node.unadded_inputs;
  }
  return CheckInputs(node);
}

bool NodeLinker::ClosesLoop(Source source, const PendingNode& consumer) const {
  return HasRole(*consumer.info, ControlFlow::kMerge) &&
         HasRole(*nodes_[source.node].info, ControlFlow::kNextIteration);
}

Status NodeLinker::CheckInputs(const PendingNode& node) {
  const absl::Span<const Edge> inputs = InputsOf(node);
  if (HasRole(*node.info, ControlFlow::kMerge) &&
      absl::c_all_of(inputs, [&](const Edge& edge) { return ClosesLoop(edge.source, node); })) {
    return errors::InvalidArgument("it has no input from outside its loop");
  }
  const DataTypeVector& wanted = node.info->input_types;
  if (node.unknown == nullptr && inputs.size() != wanted.size()) {
    return errors::InvalidArgument("expected ", wanted.size(), " inputs, found ", inputs.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Status status = CheckSource(inputs[i].source, node.unknown ? DT_INVALID : wanted[i]);
    if (errors::IsResourceExhausted(status)) return status;
    if (!status.ok()) return errors::InvalidArgument("input ", i, " ", status.message());
  }
  return OkStatus();
}

Status NodeLinker::CheckSource(Source source, DataType dtype) {
  const PendingNode& node = nodes_[source.node];
  const DataTypeVector& outputs = node.info->output_types;
  if (node.unknown != nullptr) {
    const int64_t known = std::ssize(outputs);
    NoteUse(node.unknown, source.output, dtype);
    TF_RETURN_IF_ERROR(CountTensors(std::ssize(outputs) - known));
  }
  if (source.output >= std::ssize(outputs)) {
    return errors::InvalidArgument("is output ", source.output, " of ", *node.signature,
                                   ", which has no such output");
  }
  if (dtype == DT_INVALID || BaseType(dtype) == BaseType(outputs[source.output])) return OkStatus();
  return errors::InvalidArgument("must be ", dtype, ", but '", node.info->name, ":", source.output,
                                 "' is ", outputs[source.output]);
}

// Of the nodes whose inputs have been added, the first in the file goes next.
Status NodeLinker::AddNodesInOrder() {
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int i = 0; i < std::ssize(nodes_); ++i) {
    if (nodes_[i].added == nullptr && nodes_[i].unadded_inputs == 0) ready.push(i);
  }
  while (!ready.empty()) {
    PendingNode& node = nodes_[ready.top()];
    ready.pop();
    AddNode(&node);
    for (int edge = node.first_waiting; edge != kNoEdge; edge = edges_[edge].next_waiting) {
      const int consumer = edges_[edge].consumer;
      if (--nodes_[consumer].unadded_inputs == 0) ready.push(consumer);
    }
  }
  has_cycle_ = graph_->nodes().size() < nodes_.size();
  if (has_cycle_) return CycleError();
  for (const PendingNode& node : nodes_) {
    for (int i = 0; i < node.num_inputs; ++i) {
      const Source source = InputsOf(node)[i].source;
      if (!ClosesLoop(source, node)) continue;
      graph_->SetInput(node.added, i, {Linked(source.node), source.output});
    }
  }
  return OkStatus();
}

void NodeLinker::AddNode(PendingNode* node) {
  const Edge* edge = edges_.data() + node->first_edge;
  std::vector<Output> inputs(node->num_inputs);
  for (Output& input : inputs) {
    input = {Linked(edge->source.node), edge->source.output};
    ++edge;
  }
  std::vector<const Node*> control_inputs(node->num_control_inputs);
  for (const Node*& input : control_inputs) input = Linked(edge++->source.node);
  node->added = graph_->AddNode(node->info, std::move(inputs), std::move(control_inputs),
                                std::string(node->has_device ? node->def.Fields().device : ""));
}

// Every node that is left waits for another that is left, so walking back must come round.
Status NodeLinker::CycleError() const {
  std::vector<int> waits_for(nodes_.size());
  int current = 0;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].added != nullptr) continue;
    current = static_cast<int>(i);
    for (int edge = nodes_[i].first_waiting; edge != kNoEdge; edge = edges_[edge].next_waiting) {
      waits_for[edges_[edge].consumer] = current;
    }
  }
  for (size_t i = 0; i < nodes_.size(); ++i) current = waits_for[current];

  constexpr size_t kMostListed = 8;
  std::vector<std::string_view> names = {nodes_[current].info->name};
  for (int i = waits_for[current]; i != current && names.size() < kMostListed; i = waits_for[i]) {
    names.push_back(nodes_[i].info->name);
  }
  return errors::InvalidArgument("the graph has a cycle that is not a loop, through '",
                                 StrJoin(names, "', '"), "'");
}

}  // namespace graphrun
