#include "runtime/graph/infer_shapes.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/function_shapes.h"
#include "runtime/graph/shape_refiner.h"

namespace graphrun {
namespace {

using GivenShapes =
    absl::flat_hash_map<const Node*, std::vector<std::pair<int, PartialTensorShape>>>;

bool IsLoopVariable(const Node& node) {
  return absl::c_any_of(node.inputs(),
                        [&node](Output input) { return IsBackEdge(*input.node, node); });
}

// How many conditionals and loops are open around the outputs of each node. A Switch opens one; a
// conditional's Merge or a loop's Exit closes it.
std::vector<int> BranchDepths(const Graph& graph) {
  std::vector<int> depths(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    int depth = 0;
    for (const Output input : node->inputs()) depth = std::max(depth, depths[input.node->id()]);
    for (const Node* input : node->control_inputs()) depth = std::max(depth, depths[input->id()]);
    const ControlFlow role = node->control_flow();
    if (role == ControlFlow::kSwitch) ++depth;
    if (role == ControlFlow::kExit || (role == ControlFlow::kMerge && !IsLoopVariable(*node)))
      --depth;
    depths[node->id()] = std::max(depth, 0);
  }
  return depths;
}

void ApplyHints(const Node& node, ShapeRefiner* refiner, std::vector<std::string>* stale) {
  const AttrValue* hints = node.attrs().Find(kOutputShapesAttr);
  if (hints == nullptr) return;
  if (!hints->Is(AttrKind::kShape, true) || std::ssize(*hints) < node.num_outputs()) {
    stale->push_back(StrCat(node, " lacks a valid shape for some outputs"));
    return;
  }
  for (int i = 0; i < node.num_outputs(); ++i) {
    const Output output = node.output(i);
    if (refiner->Refine(output, hints->shapes()[i])) continue;
    stale->push_back(StrCat("'", output.name(), "' is saved as ", hints->shapes()[i], " but is ",
                            refiner->ShapeOf(output)));
  }
}

class Inference {
 public:
  struct Options {
    ShapeRefiner::Variables variables = ShapeRefiner::Variables::kAsDeclared;
    bool uses_hints = false;
    bool follows_control_flow = false;  // Else loop variables and function results are unknown.
  };

  // Nested calls and loops can ask for exponentially much work. Past these, less is known.
  struct Budget {
    int64_t nodes = 2'000'000;
    int depth = 64;
  };

  Inference(const Graph& graph, const Options& options, Budget* budget)
      : graph_(graph), options_(options), budget_(budget) {}

  // A loop's variables start with the shapes of their first values. Each round forgets what an
  // iteration changes, until none does.
  void Run(const GivenShapes& given, const std::vector<TensorFacts>& arguments = {}) {
    do {
      budget_->nodes -= graph_.num_nodes();
      refiner_.emplace(graph_.producer_version(), options_.variables);
      failures_.clear();
      stale_hints_.clear();
      if (budget_->nodes < 0) loop_variables_.clear();
      for (const Node* node : graph_.nodes()) Infer(*node, given, arguments);
    } while (RelaxLoopVariables());
  }

  GraphShapes Shapes() const {
    GraphShapes result{.stale_hints = stale_hints_};
    for (const Node* node : graph_.nodes()) {
      std::vector<PartialTensorShape>& shapes = result.by_node.emplace_back();
      for (int i = 0; i < node->num_outputs(); ++i) {
        shapes.push_back(refiner_->ShapeOf(node->output(i)));
      }
    }
    const std::vector<int> depths = BranchDepths(graph_);
    for (const auto& [node, status] : failures_) {
      if (depths[node->id()] == 0) result.conflicts.push_back(status);
    }
    return result;
  }

 private:
  void Infer(const Node& node, const GivenShapes& given,
             const std::vector<TensorFacts>& arguments) {
    if (Status status = refiner_->Infer(node); !status.ok()) {
      failures_.emplace_back(&node, std::move(status));
    }
    if (options_.follows_control_flow && budget_->nodes >= 0) {
      const int feed = FeedIndex(node);
      if (feed >= 0 && feed < std::ssize(arguments))
        refiner_->Override(node.output(0), arguments[feed]);
      if (IsLoopVariable(node)) AssumeLoopVariable(node);
      if (FunctionUseOf(*node.info()) != FunctionUse::kNone) InferFunctions(node);
    }
    if (options_.uses_hints) ApplyHints(node, &*refiner_, &stale_hints_);
    const auto found = given.find(&node);
    if (found == given.end()) return;
    for (const auto& [index, shape] : found->second) {
      refiner_->Override(node.output(index), {shape});
      if (index == 0 && node.num_outputs() > 0) {
        refiner_->Refine(node.output(0), DeclaredShape(graph_, node));
      }
    }
  }

  void AssumeLoopVariable(const Node& merge) {
    for (const Output input : merge.inputs()) {
      if (IsBackEdge(*input.node, merge)) continue;
      const TensorFacts first = refiner_->FactsOf(input);
      loop_variables_.try_emplace(&merge, first).first->second.Relax(first);
    }
    refiner_->Override(merge.output(0), loop_variables_.at(&merge));
  }

  // Returns whether any of them changed.
  bool RelaxLoopVariables() {
    bool changed = false;
    for (auto& [merge, facts] : loop_variables_) {
      for (const Output input : merge->inputs()) changed |= facts.Relax(refiner_->FactsOf(input));
    }
    return changed;
  }

  void InferFunctions(const Node& node) {
    const auto infer_body = [this](const CallGraph& body,
                                   const std::vector<TensorFacts>& arguments) {
      return InferBody(body, arguments);
    };
    const auto outputs = InferThroughFunctions(node, FactsOfInputs(node), infer_body);
    const AttrValue* saved = options_.uses_hints ? node.attrs().Find("output_shapes") : nullptr;
    const bool has_saved = saved != nullptr && saved->Is(AttrKind::kShape, true) &&
                           std::ssize(*saved) == node.num_outputs();
    for (int i = 0; i < node.num_outputs(); ++i) {
      if (outputs) refiner_->Override(node.output(i), (*outputs)[i]);
      if (has_saved) refiner_->Refine(node.output(i), saved->shapes()[i]);
    }
  }

  std::optional<std::vector<TensorFacts>> InferBody(const CallGraph& body,
                                                    const std::vector<TensorFacts>& arguments) {
    if (budget_->nodes < 0 || budget_->depth == 0) return std::nullopt;
    Inference inner(body.graph, options_, budget_);
    --budget_->depth;
    inner.Run({}, arguments);
    ++budget_->depth;
    return inner.FactsOfInputs(*body.results);
  }

  std::vector<TensorFacts> FactsOfInputs(const Node& node) {
    std::vector<TensorFacts> facts;
    for (const Output input : node.inputs()) facts.push_back(refiner_->FactsOf(input));
    return facts;
  }

  const Graph& graph_;
  Options options_;
  Budget* budget_;
  absl::flat_hash_map<const Node*, TensorFacts> loop_variables_;  // By their Merge.

  // Of the latest round.
  std::optional<ShapeRefiner> refiner_;
  std::vector<std::pair<const Node*, Status>> failures_;
  std::vector<std::string> stale_hints_;
};

}  // namespace

PartialTensorShape GraphShapes::Of(Output tensor) const {
  const std::vector<PartialTensorShape>& shapes = by_node.at(tensor.node->id());
  return tensor.index < std::ssize(shapes) ? shapes[tensor.index] : PartialTensorShape();
}

StatusOr<GraphShapes> InferShapes(const Graph& graph,
                                  const std::vector<std::pair<Output, PartialTensorShape>>& given) {
  GivenShapes by_node;
  for (const auto& [tensor, shape] : given) {
    const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
    if (!declared.IsCompatibleWith(shape)) {
      return errors::InvalidArgument("'", tensor.name(), "' is declared with shape ", declared,
                                     ", which ", shape, " does not fit");
    }
    by_node[tensor.node].emplace_back(tensor.index, shape);
  }
  Inference::Budget budget;
  Inference inference(graph, {.uses_hints = given.empty(), .follows_control_flow = true}, &budget);
  inference.Run(by_node);
  return inference.Shapes();
}

GraphShapes InferCertainShapes(const Graph& graph) {
  Inference::Budget budget;
  Inference inference(graph, {.variables = ShapeRefiner::Variables::kUnknown}, &budget);
  inference.Run({});
  return inference.Shapes();
}

std::vector<std::string> FindStaleHints(const Graph& graph) {
  Inference::Budget budget;
  Inference inference(graph, {.uses_hints = true}, &budget);
  inference.Run({});
  return inference.Shapes().stale_hints;
}

}  // namespace graphrun
