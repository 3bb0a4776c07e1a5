#include "runtime/graph/graph_inference.h"

#include "runtime/graph/function_library.h"
#include "runtime/graph/function_shapes.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/late_lowering.h"

namespace graphrun {
namespace {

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

}  // namespace

void GraphInference::Run(GivenShapes given, std::vector<TensorFacts> arguments) {
  given_ = std::move(given);
  arguments_ = std::move(arguments);
  do {
    budget_->nodes -= graph_.num_nodes();
    refiner_.emplace(graph_.producer_version(), options_.variables);
    failures_.clear();
    stale_hints_.clear();
    // Once the budget has run out, a last round assumes nothing.
    assumes_loops_ = options_.follows_control_flow && budget_->nodes >= 0;
    for (const Node* node : graph_.nodes()) Infer(*node);
  } while (assumes_loops_ && RelaxLoopVariables());
}

bool GraphInference::Infer(const Node& node) {
  constexpr int kTensorsWorthANode = 16;
  budget_->nodes -= (node.num_inputs() + node.num_outputs()) / kTensorsWorthANode;
  Status status = refiner_->Infer(node);
  if (status.ok() && IsLoweredLate(*node.info())) status = InferLowered(node);
  if (!status.ok()) failures_.emplace_back(&node, status);
  const int feed = FeedIndex(node);
  if (feed >= 0 && feed < std::ssize(arguments_)) {
    refiner_->Override(node.output(0), arguments_[feed]);
    refiner_->Refine(node.output(0), node.attrs().at("shape").shape());
  }
  if (assumes_loops_ && IsLoopVariable(node)) AssumeLoopVariable(node);
  if (options_.follows_control_flow && FunctionUseOf(*node.info()) != FunctionUse::kNone) {
    InferFunctions(node);
  }
  if (options_.uses_hints) ApplyHints(node, &*refiner_, &stale_hints_);
  const auto found = given_.find(&node);
  if (found == given_.end()) return status.ok();
  for (const auto& [index, shape] : found->second) {
    refiner_->Override(node.output(index), {shape});
    if (index == 0 && node.num_outputs() > 0) {
      refiner_->Refine(node.output(0), DeclaredShape(graph_, node));
    }
  }
  return status.ok();
}

void GraphInference::AssumeLoopVariable(const Node& merge) {
  for (const Output input : merge.inputs()) {
    if (IsBackEdge(*input.node, merge)) continue;
    const TensorFacts first = refiner_->FactsOf(input);
    loop_variables_.try_emplace(&merge, first).first->second.Relax(first);
  }
  refiner_->Override(merge.output(0), loop_variables_.at(&merge));
}

// Returns whether any of them changed.
bool GraphInference::RelaxLoopVariables() {
  bool changed = false;
  for (auto& [merge, facts] : loop_variables_) {
    for (const Output input : merge->inputs()) changed |= facts.Relax(refiner_->FactsOf(input));
  }
  return changed;
}

void GraphInference::InferFunctions(const Node& node) {
  const auto infer_body = [this](const CallGraph& body, const std::vector<TensorFacts>& arguments) {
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

Status GraphInference::InferLowered(const Node& node) {
  if (budget_->nodes < 0) return OkStatus();
  const KnownInputs known = KnownInputsOf(node, *refiner_);
  const StatusOr<NameAttrList> function = LowerLate(*node.info(), known);
  if (!function.ok()) {
    return IsAllKnown(*node.info(), known) ? errors::WithContext(function.status(), node)
                                           : OkStatus();
  }
  const auto outputs = InferBody(*function->body, known.facts);
  for (int i = 0; outputs && i < node.num_outputs(); ++i) {
    refiner_->Refine(node.output(i), (*outputs)[i].shape);
  }
  return OkStatus();
}

std::optional<std::vector<TensorFacts>> GraphInference::InferBody(
    const CallGraph& body, const std::vector<TensorFacts>& arguments) {
  if (budget_->nodes < 0 || budget_->depth == 0) return std::nullopt;
  GraphInference inner(body.graph, options_);
  inner.budget_ = budget_;
  --budget_->depth;
  inner.Run({}, arguments);
  ++budget_->depth;
  return inner.FactsOfInputs(*body.results);
}

void GraphInference::VisitFunctions(FunctionVisitor visit, const std::string& scope) {
  for (const Node* node : graph_.nodes()) {
    if (budget_->nodes < 0) return;
    if (IsLoweredLate(*node->info())) {
      const KnownInputs known = KnownInputsOf(*node, *refiner_);
      const StatusOr<NameAttrList> function = LowerLate(*node->info(), known);
      if (function.ok()) VisitBody(*function->body, known.facts, scope + node->name(), visit);
    } else if (node->runs_functions()) {
      const std::vector<TensorFacts> arguments = FactsOfArguments(*node);
      const std::vector<const NameAttrList*> functions = FunctionsOf(*node->info());
      for (int i = 0; i < std::ssize(functions); ++i) {
        const auto body = BodyOf(*functions[i], node->functions()).value_or(nullptr);
        if (body == nullptr || (!arguments.empty() && body->feed_types.size() != arguments.size()))
          continue;
        VisitBody(*body, arguments, scope + ScopeOfFunction(*node->info(), i), visit);
      }
    }
  }
}

void GraphInference::VisitBody(const CallGraph& body, const std::vector<TensorFacts>& arguments,
                               const std::string& scope, FunctionVisitor visit) {
  for (const GraphInference* outer = this; outer != nullptr; outer = outer->caller_) {
    if (&outer->graph_ == &body.graph) return;
  }
  if (budget_->depth == 0) return;
  GraphInference inner(body.graph, options_);
  inner.budget_ = budget_;
  inner.caller_ = this;
  --budget_->depth;
  inner.Run({}, arguments);
  visit(scope, body, inner.refiner());
  inner.VisitFunctions(visit, scope + "/");
  ++budget_->depth;
}

// None where the op calls its functions in a way of its own. What holds of a loop's outputs holds
// in each iteration.
std::vector<TensorFacts> GraphInference::FactsOfArguments(const Node& caller) {
  const FunctionUse use = FunctionUseOf(*caller.info());
  if (use == FunctionUse::kNone) return {};
  std::vector<TensorFacts> facts = FactsOfInputs(caller);
  facts.erase(facts.begin(), facts.begin() + FirstArgument(use));
  for (int i = 0; use == FunctionUse::kWhile && i < caller.num_outputs(); ++i) {
    facts[i] = refiner_->FactsOf(caller.output(i));
  }
  return facts;
}

std::vector<TensorFacts> GraphInference::FactsOfInputs(const Node& node) {
  std::vector<TensorFacts> facts;
  for (const Output input : node.inputs()) facts.push_back(refiner_->FactsOf(input));
  return facts;
}

}  // namespace graphrun
