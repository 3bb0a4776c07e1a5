#include "runtime/passes/open_functions.h"

#include "runtime/graph/callee.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/graph_inference.h"
#include "runtime/graph/late_lowering.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_copier.h"
#include "runtime/passes/inline_calls.h"

namespace graphrun {
namespace {

// The node whose functions may hold the node `name`. Null if there is none, or no need of one.
const Node* CallerOnPath(const Graph& graph, std::string_view name) {
  if (graph.NodeNamed(name) != nullptr) return nullptr;
  for (size_t slash = name.rfind('/'); slash != name.npos; slash = name.rfind('/')) {
    name = name.substr(0, slash);
    const Node* node = graph.NodeNamed(name);
    if (node != nullptr && (node->runs_functions() || IsLoweredLate(*node->info()))) return node;
  }
  return nullptr;
}

Status CheckRunsOnce(const Graph& graph, const Node& caller, std::string_view name) {
  TF_ASSIGN_OR_RETURN(const std::vector<int> depths, LoopDepths(graph));
  const FunctionUse use = FunctionUseOf(*caller.info());
  const bool repeats =
      use == FunctionUse::kWhile || (use == FunctionUse::kNone && !IsLoweredLate(*caller.info()));
  if (!repeats && depths[caller.id()] == 0) return OkStatus();
  return errors::InvalidArgument(
      "'", name, "' cannot be fed or fetched: it is within ", repeats ? "" : "a loop, in ", caller,
      ", so it has a value for each iteration rather than one for the run. Take an input or an "
      "output of the loop instead");
}

// Spells an If or a Case as a call for each branch, between a Switch and Merges.
class BranchSpeller {
 public:
  BranchSpeller(Graph* graph, const Node& node) : graph_(graph), node_(node) {}

  Status Run() && {
    const std::vector<const NameAttrList*> functions = FunctionsOf(*node_.info());
    TF_ASSIGN_OR_RETURN(const std::vector<Output> choices, AddSwitch(std::ssize(functions)));
    // By output, and last the signs that a branch has ended.
    std::vector<std::vector<Output>> alternatives(node_.num_outputs() + 1);
    for (int i = 0; i < std::ssize(functions); ++i) {
      TF_ASSIGN_OR_RETURN(const Node* pivot, Add("pivot", "Identity", {choices[i]}));
      TF_ASSIGN_OR_RETURN(const Node* call, AddCall(*functions[i], i, pivot));
      for (int j = 0; j < node_.num_outputs(); ++j) alternatives[j].push_back(call->output(j));
      TF_ASSIGN_OR_RETURN(const Node* end, Add("end", "Identity", {choices[i]}, {}, {call}));
      alternatives.back().push_back(end->output(0));
    }
    std::vector<Output> results;
    for (std::vector<Output>& values : alternatives) {
      TF_ASSIGN_OR_RETURN(const Node* merge, Add("merge", "Merge", std::move(values)));
      results.push_back(merge->output(0));
    }
    graph_->SetControlInputs(&node_, {results.back().node});
    results.pop_back();
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(node_.name(), results.empty() ? "NoOp" : "IdentityN",
                                              {}, node_.info()->output_types));
    graph_->ReplaceNode(&node_, std::move(info), std::move(results));
    return OkStatus();
  }

 private:
  StatusOr<const Node*> Add(std::string_view role, std::string_view op, std::vector<Output> inputs,
                            AttrMap attrs = {}, std::vector<const Node*> awaited = {}) {
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(graph_->UniqueName(StrCat(node_.name(), "/", role)),
                                              op, std::move(attrs), types));
    return graph_->AddNode(std::move(info), std::move(inputs), std::move(awaited));
  }

  // For each branch, a tensor that is live only if that is taken.
  StatusOr<std::vector<Output>> AddSwitch(int64_t branches) {
    const Output selector = node_.input(0);
    if (FunctionUseOf(*node_.info()) == FunctionUse::kIf) {
      TF_ASSIGN_OR_RETURN(const Node* truth, Add("condition", "ToBool", {selector}));
      TF_ASSIGN_OR_RETURN(const Node* choice,
                          Add("switch", "Switch", {truth->output(0), truth->output(0)}, {},
                              node_.control_inputs()));
      return std::vector{choice->output(1), choice->output(0)};
    }
    TF_ASSIGN_OR_RETURN(const Node* choice, Add("switch", "_SwitchN", {selector, selector},
                                                {{"num_outs", branches}}, node_.control_inputs()));
    std::vector<Output> outputs;
    for (int i = 0; i < branches; ++i) outputs.push_back(choice->output(i));
    return outputs;
  }

  StatusOr<const Node*> AddCall(const NameAttrList& function, int index, const Node* pivot) {
    const NodeInfo& info = *node_.info();
    TF_ASSIGN_OR_RETURN(NodeInfoPtr call,
                        MakeNodeInfoForInputs(graph_->UniqueName(ScopeOfFunction(info, index)),
                                              "StatefulPartitionedCall",
                                              {{"f", function}, {"Tout", info.output_types}},
                                              DataTypeSlice(info.input_types).subspan(1)));
    return graph_->AddNode(std::move(call), {node_.inputs().begin() + 1, node_.inputs().end()},
                           {pivot}, node_.requested_device());
  }

  Graph* graph_;
  const Node& node_;
};

Status LowerToCall(Graph* graph, const Node& node) {
  GraphInference inference(
      *graph, {.variables = ShapeRefiner::Variables::kAsDeclared, .follows_control_flow = true});
  inference.Run({}, {});
  StatusOr<NameAttrList> function =
      LowerLate(*node.info(), KnownInputsOf(node, inference.refiner()));
  TF_RETURN_IF_ERROR(errors::WithContext(function.status(), "cannot look into ", node));
  TF_ASSIGN_OR_RETURN(NodeInfoPtr call, AsLoweredCall(*node.info(), *std::move(function)));
  graph->ReplaceNode(&node, std::move(call), node.inputs());
  return OkStatus();
}

// Takes one step along the path of `name`. False if there is none to take.
StatusOr<bool> OpenOneLevel(CallGraph* call, std::string_view name) {
  const Node* caller = CallerOnPath(call->graph, ParseTensorName(name).node);
  if (caller == nullptr) return false;
  TF_RETURN_IF_ERROR(CheckRunsOnce(call->graph, *caller, name));
  bool has_opened = true;
  if (IsLoweredLate(*caller->info())) {
    TF_RETURN_IF_ERROR(LowerToCall(&call->graph, *caller));
  } else if (FunctionUseOf(*caller->info()) == FunctionUse::kCall) {
    TF_ASSIGN_OR_RETURN(has_opened, InlineCall(&call->graph, *caller));
  } else {
    TF_RETURN_IF_ERROR(BranchSpeller(&call->graph, *caller).Run());
  }
  // All nodes stay, whether anything reads them or not.
  std::vector<const Node*> nodes = call->graph.nodes();
  std::erase(nodes, call->results);
  call->graph.SetControlInputs(call->results, std::move(nodes));
  call->Prune();
  return has_opened;
}

}  // namespace

StatusOr<std::shared_ptr<const Graph>> OpenFunctionsFor(std::shared_ptr<const Graph> graph,
                                                        absl::Span<const std::string> names) {
  const auto has_path = [&graph](const std::string& name) {
    return CallerOnPath(*graph, ParseTensorName(name).node) != nullptr;
  };
  if (std::ranges::none_of(names, has_path)) return graph;

  CallGraph call{graph->EmptyLike()};
  NodeCopier(&call.graph).Copy(graph->nodes());
  call.SetResults({}, call.graph.nodes());
  for (const std::string& name : names) {
    for (bool goes_on = true; goes_on;) {
      TF_ASSIGN_OR_RETURN(goes_on, OpenOneLevel(&call, name));
    }
  }
  std::vector<const Node*> nodes = call.graph.nodes();
  std::erase(nodes, call.results);
  auto opened = std::make_shared<Graph>(graph->EmptyLike());
  NodeCopier(opened.get()).Copy(nodes);
  return opened;
}

}  // namespace graphrun
