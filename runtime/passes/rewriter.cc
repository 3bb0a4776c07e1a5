#include "runtime/passes/rewriter.h"

#include <atomic>

#include "absl/algorithm/container.h"
#include "runtime/graph/verify_graph.h"

namespace graphrun {
namespace {

std::atomic<bool> verifies_rewrites = false;

std::vector<const Node*> SourcesOf(const Node& node) {
  std::vector<const Node*> sources(node.num_sources());
  for (int i = 0; i < node.num_sources(); ++i) sources[i] = node.source(i);
  return sources;
}

StatusOr<NodeInfoPtr> InfoFor(std::string name, std::string_view op,
                              const std::vector<Output>& inputs, AttrMap attrs) {
  DataTypeVector types;
  for (const Output input : inputs) types.push_back(input.dtype());
  return MakeNodeInfoForInputs(std::move(name), op, std::move(attrs), types);
}

}  // namespace

std::vector<Output> OutputsOf(const Node& node) {
  std::vector<Output> outputs(node.num_outputs());
  for (int i = 0; i < node.num_outputs(); ++i) outputs[i] = node.output(i);
  return outputs;
}

DataTypeVector BaseTypesOf(absl::Span<const Output> tensors) {
  DataTypeVector types;
  for (const Output tensor : tensors) types.push_back(BaseType(tensor.dtype()));
  return types;
}

void ReplaceResults(CallGraph* body, std::vector<Output> results) {
  const Node* node = body->results;
  NodeInfoPtr info = MakeInternalNodeInfo(node->name(), node->op(), {}, BaseTypesOf(results), {});
  body->graph.ReplaceNode(node, std::move(info), std::move(results));
}

void SetVerifiesRewrites(bool verifies) { verifies_rewrites = verifies; }

Rewriter::Rewriter(CallGraph* call) : call_(call), uses_(call->graph) { Restart(); }

void Rewriter::Restart() {
  states_.assign(graph().num_nodes(), {});
  for (const Node* node : graph().nodes()) states_[node->id()].is_free = ComputeIsFree(*node);
  ForgetShapes();
}

Status Rewriter::Sweep(absl::FunctionRef<Status(const Node&)> visit) {
  const int count = graph().num_nodes();
  for (int id = 0; id < count; ++id) {
    if (states_[id].is_dropped) continue;
    const Node& node = *graph().nodes()[id];
    states_[id].is_free = ComputeIsFree(node);
    TF_RETURN_IF_ERROR(visit(node));
    if (has_changed_) states_[id].is_free = ComputeIsFree(node);
  }
  return Tidy();
}

Status Rewriter::Tidy() {
  if (!std::exchange(has_changed_, false)) return OkStatus();
  const std::vector<int> old_ids = call_->graph.KeepOnly(call_->results);
  inference_->refiner().Renumber(old_ids);
  const std::vector<NodeState> old_states = std::exchange(states_, {});
  for (const int old_id : old_ids) states_.push_back(old_states[old_id]);
  for (const Node* node : graph().nodes()) states_[node->id()].is_free = ComputeIsFree(*node);
  uses_ = UseLists(graph());
  return verifies_rewrites ? VerifyGraph(graph()) : OkStatus();
}

Status Rewriter::Rebuild(absl::FunctionRef<Status(CallGraph*)> change) {
  TF_RETURN_IF_ERROR(change(call_));
  uses_ = UseLists(graph());
  Restart();
  return verifies_rewrites ? VerifyGraph(graph()) : OkStatus();
}

const Node* Rewriter::SoleReader(const Node& node) const {
  const absl::Span<const Use> uses = UsesOf(node);
  return uses.size() == 1 && !uses[0].is_control() ? uses[0].node : nullptr;
}

bool Rewriter::IsPure(const Node& node) {
  if (!node.runs_functions()) return node.is_pure();
  const BodyFacts facts = survey_.Of(node);
  return facts.is_transparent && !facts.may_have_effects;
}

bool Rewriter::Infer(const Node& node) {
  const bool is_opaque = node.runs_functions() && !survey_.Of(node).is_transparent;
  return is_opaque ? inference_->refiner().Infer(node).ok() : inference_->Infer(node);
}

bool Rewriter::ComputeIsFree(const Node& node) {
  if (IsLiveFeed(node)) return true;
  return IsPure(node) && node.control_inputs().empty() &&
         absl::c_all_of(node.inputs(), [this](Output input) { return IsFree(*input.node); });
}

ShapeRefiner& Rewriter::InferredUpTo(const Node& node) {
  if (states_[node.id()].is_inferred) return inference_->refiner();
  // With a stack of its own, since a chain of nodes can be of any length.
  std::vector<const Node*> wanted = {&node};
  while (!wanted.empty()) {
    const Node& top = *wanted.back();
    NodeState& state = states_[top.id()];
    const size_t depth = wanted.size();
    for (int i = 0; !state.is_inferred && i < top.num_inputs(); ++i) {
      const Node* source = top.input(i).node;
      if (!states_[source->id()].is_inferred && !IsBackEdge(*source, top)) wanted.push_back(source);
    }
    if (wanted.size() > depth) continue;
    if (!std::exchange(state.is_inferred, true)) state.is_consistent = Infer(top);
    wanted.pop_back();
  }
  return inference_->refiner();
}

bool Rewriter::IsConsistent(const Node& node) {
  InferredUpTo(node);
  return states_[node.id()].is_consistent;
}

void Rewriter::ForgetShapes() {
  inference_.emplace(graph(),
                     GraphInference::Options{.variables = ShapeRefiner::Variables::kUnknown,
                                             .follows_control_flow = true});
  for (NodeState& state : states_) state.is_inferred = false;
}

StatusOr<const Node*> Rewriter::Add(std::string_view name, std::string_view op,
                                    std::vector<Output> inputs, AttrMap attrs,
                                    std::vector<const Node*> control_inputs) {
  TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                      InfoFor(graph().UniqueName(name), op, inputs, std::move(attrs)));
  return Add(std::move(info), std::move(inputs), std::move(control_inputs));
}

const Node* Rewriter::Add(NodeInfoPtr info, std::vector<Output> inputs,
                          std::vector<const Node*> control_inputs, std::string device) {
  const Node* node = call_->graph.AddNode(std::move(info), std::move(inputs),
                                          std::move(control_inputs), std::move(device));
  states_.emplace_back();
  Link(*node);
  return node;
}

StatusOr<Output> Rewriter::AddConstant(std::string_view name, const Constant& value) {
  TF_ASSIGN_OR_RETURN(const Node* node,
                      Add(name, "Const", {}, {{"dtype", value.dtype()}, {"value", value}}));
  return node->output(0);
}

void Rewriter::Replace(const Node& node, NodeInfoPtr info, std::vector<Output> inputs) {
  if (std::ssize(info->output_types) > node.num_outputs()) states_[node.id()].is_inferred = false;
  ChangeEdges(node, [&] { call_->graph.ReplaceNode(&node, std::move(info), std::move(inputs)); });
}

Status Rewriter::Replace(const Node& node, std::string_view op, std::vector<Output> inputs,
                         AttrMap attrs) {
  TF_ASSIGN_OR_RETURN(NodeInfoPtr info, InfoFor(node.name(), op, inputs, std::move(attrs)));
  Replace(node, std::move(info), std::move(inputs));
  return OkStatus();
}

void Rewriter::Redirect(Output from, Output to) {
  std::vector<Output> outputs(from.index + 1);
  outputs.back() = to;
  Redirect(*from.node, outputs);
}

void Rewriter::Redirect(const Node& from, absl::Span<const Output> to) {
  for (const Use use : std::vector(UsesOf(from).begin(), UsesOf(from).end())) {
    if (use.is_control() || use.tensor().index >= std::ssize(to)) continue;
    const Output source = to[use.tensor().index];
    if (source.node != nullptr) SetInput(*use.node, use.input, source);
  }
}

void Rewriter::SetInput(const Node& node, int index, Output source) {
  const Output old = node.input(index);
  if (old == source) return;
  Revive(node);
  Revive(*source.node);
  if (states_[node.id()].is_inferred) InferredUpTo(*source.node);
  uses_.Remove({&node, index});
  call_->graph.SetInput(&node, index, source);
  uses_.Add({&node, index});
  if (!IsFree(*source.node)) states_[node.id()].is_free = false;
  has_changed_ = true;
  DropIfUnused({old.node});
}

void Rewriter::SetControlInputs(const Node& node, std::vector<const Node*> control_inputs) {
  if (control_inputs == node.control_inputs()) return;
  ChangeEdges(node, [&] { call_->graph.SetControlInputs(&node, std::move(control_inputs)); });
}

void Rewriter::ChangeEdges(const Node& node, absl::FunctionRef<void()> change) {
  Revive(node);
  std::vector<const Node*> old_sources = SourcesOf(node);
  uses_.RemoveEdgesInto(node);
  change();
  Link(node);
  DropIfUnused(std::move(old_sources));
}

void Rewriter::Link(const Node& node) {
  for (int i = 0; i < node.num_sources(); ++i) Revive(*node.source(i));
  uses_.AddEdgesInto(node);
  states_[node.id()].is_free = ComputeIsFree(node);
  if (states_[node.id()].is_inferred) {
    for (const Output input : node.inputs()) InferredUpTo(*input.node);
  }
  has_changed_ = true;
}

// A pattern may go on to use a node that one of its own steps has left without uses.
void Rewriter::Revive(const Node& node) {
  if (!states_[node.id()].is_dropped) return;
  for (std::vector<const Node*> pending = {&node}; !pending.empty();) {
    const Node& next = *pending.back();
    pending.pop_back();
    if (!std::exchange(states_[next.id()].is_dropped, false)) continue;
    uses_.AddEdgesInto(next);
    absl::c_copy(SourcesOf(next), std::back_inserter(pending));
  }
}

void Rewriter::DropIfUnused(std::vector<const Node*> nodes) {
  while (!nodes.empty()) {
    const Node& node = *nodes.back();
    nodes.pop_back();
    if (!UsesOf(node).empty() || std::exchange(states_[node.id()].is_dropped, true)) continue;
    uses_.RemoveEdgesInto(node);
    absl::c_copy(SourcesOf(node), std::back_inserter(nodes));
  }
}

}  // namespace graphrun
