#include "runtime/graph/node_linker.h"

#include <functional>
#include <queue>

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/limit_errors.h"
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

}  // namespace

Status NodeLinker::Declare(const proto::NodeDef& def) {
  if (!HasOldForm(def)) return Enlist({.def = &def});
  for (proto::NodeDef& part : InCurrentForm(def, /*is_in_function=*/bindings_ != nullptr)) {
    const auto rewritten = std::make_shared<const proto::NodeDef>(std::move(part));
    TF_RETURN_IF_ERROR(Enlist({.def = rewritten.get(), .rewritten = rewritten}));
  }
  return OkStatus();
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

Status NodeLinker::Enlist(PendingNode node) {
  const proto::NodeDef& def = *node.def;
  if (!index_by_name_.emplace(def.name(), nodes_.size()).second) {
    return errors::InvalidArgument("two nodes are named '", def.name(), "'");
  }
  if (def.op().empty()) return errors::InvalidArgument("node '", def.name(), "' has no op");
  TF_RETURN_IF_ERROR(Decode(&nodes_.emplace_back(std::move(node))));
  const NodeInfo& info = *nodes_.back().info;
  TF_RETURN_IF_ERROR(CountTensors(std::ssize(info.input_types) - def.input_size()));
  return CountTensors(std::ssize(info.output_types));
}

Status NodeLinker::Decode(PendingNode* node) const {
  const proto::NodeDef& def = *node->def;
  StatusOr<AttrMap> attrs = AttrMapFromProto(
      def.attr(),
      [&](const proto::TensorProto& tensor) -> StatusOr<Constant> {
        if (node->rewritten != nullptr) return ConstantFromProto(tensor);
        return library_.file().MakeConstant(tensor);
      },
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
  PendingNode& node = nodes_[index];
  for (const std::string_view text : node.def->input()) {
    if (text.starts_with('^')) {
      node.control_inputs.push_back(Find(text.substr(1)));
      if (node.control_inputs.back() >= 0) continue;
      return errors::InvalidArgument("input '", text, "' names no node of the graph");
    }
    const int64_t known = std::ssize(node.inputs);
    TF_RETURN_IF_ERROR(resolve(text, &node.inputs));
    TF_RETURN_IF_ERROR(CountTensors(std::ssize(node.inputs) - known - 1));
    if (!node.control_inputs.empty()) {
      return errors::InvalidArgument("input '", text, "' follows a control input");
    }
  }
  const auto wait_for = [&](int source) {
    if (nodes_[source].added != nullptr) return;
    nodes_[source].consumers.push_back(index);
    ++node.unadded_inputs;
  };
  for (const Source source : node.inputs) {
    if (!ClosesLoop(source, node)) wait_for(source.node);
  }
  absl::c_for_each(node.control_inputs, wait_for);
  return CheckInputs(node);
}

bool NodeLinker::ClosesLoop(Source source, const PendingNode& consumer) const {
  return ControlFlowOf(consumer.info->op) == ControlFlow::kMerge &&
         ControlFlowOf(nodes_[source.node].info->op) == ControlFlow::kNextIteration;
}

Status NodeLinker::CheckInputs(const PendingNode& node) {
  if (ControlFlowOf(node.info->op) == ControlFlow::kMerge &&
      absl::c_all_of(node.inputs, [&](Source source) { return ClosesLoop(source, node); })) {
    return errors::InvalidArgument("it has no input from outside its loop");
  }
  const DataTypeVector& wanted = node.info->input_types;
  if (node.unknown == nullptr && node.inputs.size() != wanted.size()) {
    return errors::InvalidArgument("expected ", wanted.size(), " inputs, found ",
                                   node.inputs.size());
  }
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Status status = CheckSource(node.inputs[i], node.unknown ? DT_INVALID : wanted[i]);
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
    for (const int consumer : node.consumers) {
      if (--nodes_[consumer].unadded_inputs == 0) ready.push(consumer);
    }
  }
  has_cycle_ = graph_->nodes().size() < nodes_.size();
  if (has_cycle_) return CycleError();
  for (const PendingNode& node : nodes_) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const Source source = node.inputs[i];
      if (!ClosesLoop(source, node)) continue;
      graph_->SetInput(node.added, i, {Linked(source.node), source.output});
    }
  }
  return OkStatus();
}

void NodeLinker::AddNode(PendingNode* node) {
  std::vector<Output> inputs;
  for (const Source source : node->inputs) inputs.push_back({Linked(source.node), source.output});
  std::vector<const Node*> control_inputs;
  for (const int source : node->control_inputs) control_inputs.push_back(Linked(source));
  node->added = graph_->AddNode(node->info, std::move(inputs), std::move(control_inputs),
                                node->def->device());
}

// Every node that is left waits for another that is left, so walking back must come round.
Status NodeLinker::CycleError() const {
  std::vector<int> waits_for(nodes_.size());
  int current = 0;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].added != nullptr) continue;
    current = static_cast<int>(i);
    for (const int consumer : nodes_[i].consumers) waits_for[consumer] = current;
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
