#include "absl/algorithm/container.h"
#include "runtime/graph/attr_rules.h"
#include "runtime/graph/body_survey.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/node_copier.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Calls that are left over, as recursion leaves them, run as nested plans.
constexpr int kMaxDepth = 32;
constexpr int kMaxNodes = 200'000;

// By node id: whether the node comes after a Switch or an Enter. There, every node of a body would
// have to be made to share the call's frame and deadness.
std::vector<bool> FindConditionalNodes(const Graph& graph) {
  std::vector<bool> conditional(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    const auto is_conditional = [&](const Node* source) -> bool {
      return conditional[source->id()];
    };
    conditional[node->id()] =
        node->control_flow() != ControlFlow::kNone ||
        (FeedIndex(*node) >= 0 && !IsLiveFeed(*node)) ||
        absl::c_any_of(node->control_inputs(), is_conditional) ||
        absl::c_any_of(node->inputs(), [&](Output input) { return is_conditional(input.node); });
  }
  return conditional;
}

class Inliner {
 public:
  // `free` is by node id, and covers the call's inputs.
  Inliner(Graph* graph, const Node& call, const CallGraph& body, const std::vector<bool>& free)
      : graph_(graph), call_(call), body_(body), free_(free), copier_(graph, call.name()) {}

  Status Run(bool may_have_effects) && {
    TF_RETURN_IF_ERROR(AddGate(may_have_effects));
    for (const Node* node : body_.graph.nodes()) {
      if (FeedIndex(*node) < 0) continue;
      const int index = FeedIndex(*node);
      // Anything else may be, or share its elements with, a variable that is yet to be assigned.
      const bool is_fixed = gate_ == nullptr || free_[call_.input(index).node->id()];
      TF_ASSIGN_OR_RETURN(const Node* argument,
                          AddArgument(index, is_fixed ? Nodes() : Nodes{gate_}));
      copier_.Substitute(node, argument);
    }
    const Nodes nodes = CopyBody();
    if (gate_ != nullptr) MakeEffectsWait(nodes);
    return ReplaceCall();
  }

  // For a call that may be dead. Then all of its nodes are, even those whose inputs are fed.
  Status RunInBranch() && {
    Nodes arguments;
    for (int i = 0; i < call_.num_inputs(); ++i) {
      TF_ASSIGN_OR_RETURN(arguments.emplace_back(), AddArgument(i, call_.control_inputs()));
    }
    for (const Node* node : body_.graph.nodes()) {
      if (FeedIndex(*node) >= 0) copier_.Substitute(node, arguments[FeedIndex(*node)]);
    }
    absl::c_copy(call_.control_inputs(), std::back_inserter(arguments));
    TF_ASSIGN_OR_RETURN(gate_, Add("inputs_ready", "NoOp", {}, std::move(arguments)));
    TF_ASSIGN_OR_RETURN(const std::vector<int> depths, LoopDepths(body_.graph));
    for (const Node* node : CopyBody()) {
      const ControlFlow role = node->control_flow();
      const int depth_of_inputs = depths[node->id()] - (role == ControlFlow::kEnter ? 1 : 0) +
                                  (role == ControlFlow::kExit ? 1 : 0);
      if (depth_of_inputs == 0 && role != ControlFlow::kMerge) MakeWait(*node);
    }
    return ReplaceCall();
  }

 private:
  using Nodes = std::vector<const Node*>;

  StatusOr<const Node*> Add(std::string_view name, std::string_view op, std::vector<Output> inputs,
                            std::vector<const Node*> control_inputs) {
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(graph_->UniqueName(StrCat(call_.name(), "/", name)), op, {}, types));
    return graph_->AddNode(std::move(info), std::move(inputs), std::move(control_inputs));
  }

  // The body's effects start only when all that the call waits for has happened.
  Status AddGate(bool may_have_effects) {
    std::vector<const Node*> awaited = call_.control_inputs();
    if (awaited.empty() && !may_have_effects) return OkStatus();
    for (const Output input : call_.inputs()) {
      const bool is_handle = input.dtype() == DT_RESOURCE &&
                             input.node->trait<trait::DeclaresVariable>() != nullptr &&
                             input.node->control_inputs().empty();
      if (!free_[input.node->id()] && !is_handle) awaited.push_back(input.node);
    }
    if (awaited.empty()) return OkStatus();
    TF_ASSIGN_OR_RETURN(gate_, Add("inputs_ready", "NoOp", {}, std::move(awaited)));
    return OkStatus();
  }

  StatusOr<const Node*> AddArgument(int index, Nodes awaited) {
    return Add(StrCat("argument_", index), "Identity", {call_.input(index)}, std::move(awaited));
  }

  // Returns the originals.
  Nodes CopyBody() {
    Nodes nodes = body_.graph.nodes();
    std::erase_if(nodes,
                  [&](const Node* node) { return FeedIndex(*node) >= 0 || node == body_.results; });
    copier_.Copy(nodes);
    for (const Node* node : nodes) {
      if (!node->requested_device().empty()) continue;
      graph_->SetRequestedDevice(copier_.CopyOf(node), call_.requested_device());
    }
    return nodes;
  }

  void MakeWait(const Node& original) {
    const Node* copy = copier_.CopyOf(&original);
    Nodes control_inputs = copy->control_inputs();
    control_inputs.push_back(gate_);
    graph_->SetControlInputs(copy, std::move(control_inputs));
  }

  // An effect that comes after another needs no edge of its own, which suits those within loops.
  void MakeEffectsWait(const Nodes& nodes) {
    std::vector<bool> waits(body_.graph.num_nodes());
    for (const Node* node : nodes) {
      const auto is_waiting = [&waits](const Node* source) -> bool { return waits[source->id()]; };
      const bool follows =
          absl::c_any_of(node->control_inputs(), is_waiting) ||
          absl::c_any_of(node->inputs(), [&](Output input) { return is_waiting(input.node); });
      waits[node->id()] = follows || !node->is_pure();
      if (!follows && !node->is_pure()) MakeWait(*node);
    }
  }

  // The call's node stays, for its consumers and its name, and hands on the body's results.
  Status ReplaceCall() {
    std::vector<const Node*> awaited = copier_.CopiesOf(body_.results->control_inputs());
    if (absl::c_any_of(body_.graph.nodes(), [](const Node* node) {
          return node->control_flow() == ControlFlow::kSwitch;
        })) {
      // An effect in a branch that is not taken must not make the call dead.
      TF_ASSIGN_OR_RETURN(const Node* trigger, Add("effects", "ControlTrigger", {}, awaited));
      awaited = {trigger};
    }
    if (gate_ != nullptr) awaited.push_back(gate_);
    const DataTypeVector& types = body_.result_types();
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(call_.name(), types.empty() ? "NoOp" : "IdentityN", {}, types));
    graph_->ReplaceNode(&call_, std::move(info), copier_.CopiesOf(body_.results->inputs()));
    graph_->SetControlInputs(&call_, std::move(awaited));
    return OkStatus();
  }

  Graph* graph_;
  const Node& call_;
  const CallGraph& body_;
  const std::vector<bool>& free_;
  NodeCopier copier_;
  const Node* gate_ = nullptr;
};

// Null where the call has to stay.
StatusOr<std::shared_ptr<const CallGraph>> BodyToInline(const Node& call) {
  if (!RefusedAttrsOf(call).empty()) return nullptr;
  const NameAttrList& function = call.attrs().at("f").func();
  // The loops of a lowered op have no library, so only their kernels find what they call.
  if (function.body == nullptr && call.functions() == nullptr) return nullptr;
  const StatusOr<std::shared_ptr<const CallGraph>> body = BodyOf(function, call.functions());
  TF_RETURN_IF_ERROR(errors::WithContext(body.status(), call));
  TF_RETURN_IF_ERROR(errors::WithContext(
      CheckSignature(function.name, **body, call.info()->input_types, call.info()->output_types),
      call));
  // The outputs of an unknown op have no true numbers, which a graph outside a function needs.
  return absl::c_all_of((*body)->graph.nodes(), std::mem_fn(&Node::is_known)) ? *body : nullptr;
}

// Returns whether it found any call to inline.
StatusOr<bool> InlineOneLevel(Graph* graph, CallChooser choose, BodySurvey* survey) {
  const auto is_call = [](const Node* node) {
    return node->runs_functions() && FunctionUseOf(*node->info()) == FunctionUse::kCall;
  };
  if (absl::c_none_of(graph->nodes(), is_call)) return false;
  const std::vector<bool> chosen = choose();
  const std::vector<bool> conditional = FindConditionalNodes(*graph);
  const std::vector<bool> free = FindFreeNodes(*graph);
  const std::vector<const Node*> nodes = graph->nodes();  // Inlining appends to the original.
  for (const Node* node : nodes) {
    if (graph->num_nodes() > kMaxNodes) break;
    if (!is_call(node) || !chosen[node->id()] || conditional[node->id()]) continue;
    TF_ASSIGN_OR_RETURN(const std::shared_ptr<const CallGraph> body, BodyToInline(*node));
    if (body == nullptr) continue;
    TF_RETURN_IF_ERROR(Inliner(graph, *node, *body, free).Run(survey->Of(body).may_have_effects));
  }
  return graph->nodes().size() > nodes.size();
}

}  // namespace

StatusOr<bool> InlineCall(Graph* graph, const Node& call) {
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<const CallGraph> body, BodyToInline(call));
  if (body == nullptr) return false;
  const bool is_in_branch = FindConditionalNodes(*graph)[call.id()];
  const std::vector<bool> free = FindFreeNodes(*graph);
  Inliner inliner(graph, call, *body, free);
  TF_RETURN_IF_ERROR(is_in_branch ? std::move(inliner).RunInBranch()
                                  : std::move(inliner).Run(BodySurvey().Of(body).may_have_effects));
  return true;
}

Status InlineCalls(CallGraph* call) {
  return InlineCalls(call, [call] { return std::vector<bool>(call->graph.num_nodes(), true); });
}

Status InlineCalls(CallGraph* call, CallChooser choose) {
  BodySurvey survey;
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    TF_ASSIGN_OR_RETURN(const bool inlined, InlineOneLevel(&call->graph, choose, &survey));
    if (!inlined) break;
    call->Prune();
  }
  return OkStatus();
}

}  // namespace graphrun
