#include "runtime/passes/callee_editor.h"

#include "runtime/graph/function_library.h"
#include "runtime/graph/node_copier.h"

namespace graphrun {
namespace {

// Makes each invariant result the feed itself, without the Identity nodes on its way. What those
// waited for still runs.
void ShortenInvariants(CallGraph* body) {
  std::vector<const Node*> targets = body->results->control_inputs();
  for (int i = 0; i < body->results->num_inputs(); ++i) {
    if (!PassesOnArgument(*body, i)) continue;
    Output result = body->results->input(i);
    for (; FeedIndex(*result.node) < 0; result = result.node->input(0)) {
      const std::vector<const Node*>& awaited = result.node->control_inputs();
      targets.insert(targets.end(), awaited.begin(), awaited.end());
    }
    body->graph.SetInput(body->results, i, result);
  }
  body->graph.SetControlInputs(body->results, std::move(targets));
  body->Prune();
}

template <typename T>
std::vector<T> Without(const std::vector<T>& items, const std::vector<bool>& is_removed) {
  std::vector<T> kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!is_removed[i]) kept.push_back(items[i]);
  }
  return kept;
}

// Nothing reads the feeds that are removed.
void RemoveFeeds(CallGraph* body, const std::vector<bool>& is_removed) {
  std::vector<int> new_indices;
  DataTypeVector types;
  for (size_t i = 0; i < is_removed.size(); ++i) {
    new_indices.push_back(static_cast<int>(types.size()));
    if (!is_removed[i]) types.push_back(body->feed_types[i]);
  }
  body->feed_types = std::move(types);
  body->Prune();
  for (const Node* node : body->graph.nodes()) {
    if (FeedIndex(*node) < 0) continue;
    auto info = std::make_shared<NodeInfo>(*node->info());
    info->attrs.Set("index", new_indices[FeedIndex(*node)]);
    body->graph.ReplaceNode(node, std::move(info), {});
  }
}

}  // namespace

std::optional<CalleeEditor> CalleeEditor::Open(Rewriter* rewriter, const Node& caller,
                                               int64_t* budget) {
  if (*budget < 0 || FunctionUseOf(*caller.info()) == FunctionUse::kNone ||
      !rewriter->FactsOfFunctions(caller).is_transparent) {
    return std::nullopt;
  }
  CalleeEditor editor(rewriter, caller);
  for (const NameAttrList* function : FunctionsOf(*caller.info())) {
    editor.bodies_.push_back(CopyCall(*BodyOf(*function, caller.functions()).value()));
    *budget -= editor.bodies_.back().graph.num_nodes();
  }
  if (editor.is_loop()) ShortenInvariants(&editor.loop_body());
  return editor;
}

CalleeEditor::CalleeEditor(Rewriter* rewriter, const Node& caller)
    : rewriter_(rewriter),
      caller_(&caller),
      use_(FunctionUseOf(*caller.info())),
      arguments_(caller.inputs().begin() + FirstArgument(use_), caller.inputs().end()),
      is_released_(arguments_.size()) {}

bool CalleeEditor::IsInvariant(int argument) const {
  return !is_loop() || FeedIndex(*bodies_.back().results->input(argument).node) == argument;
}

Output CalleeEditor::AddInvariant(Output value, const PartialTensorShape& shape) {
  arguments_.push_back(value);
  is_released_.push_back(false);
  loop_condition().feed_types.push_back(value.dtype());
  CallGraph& body = loop_body();
  const std::string name = body.graph.UniqueName(StrCat("invariant_", arguments_.size()));
  const Output feed = body.AddFeed(name, value.dtype(), shape)->output(0);
  std::vector<Output> results = body.results->inputs();
  results.push_back(feed);
  ReplaceResults(&body, std::move(results));
  return feed;
}

std::vector<bool> CalleeEditor::FindUnneededArguments() const {
  std::vector<bool> is_unneeded = is_released_;
  for (const CallGraph& body : bodies_) {
    const bool hands_on = is_loop() && &body == &bodies_.back();
    for (const Node* node : body.graph.nodes()) {
      for (int i = 0; i < node->num_sources(); ++i) {
        const int argument = FeedIndex(*node->source(i));
        const bool is_handed_on = hands_on && node == body.results && i == argument;
        if (argument >= 0 && !is_handed_on) is_unneeded[argument] = false;
      }
    }
  }
  if (!is_loop()) return is_unneeded;
  // The loop's output is dead, or never comes, where its input may be there.
  for (const Use use : rewriter_->UsesOf(*caller_)) {
    if (!use.is_control()) is_unneeded[use.tensor().index] = false;
  }
  return is_unneeded;
}

NodeInfoPtr CalleeEditor::CallerInfo(const std::vector<Output>& inputs,
                                     std::vector<CallGraph> bodies) const {
  auto info = std::make_shared<NodeInfo>(*caller_->info());
  auto body = bodies.begin();
  for (const AttrDef& attr : info->registration->def.attrs) {
    if (attr.kind != AttrKind::kFunc) continue;
    std::vector<NameAttrList> functions;
    for (const NameAttrList& function : caller_->attrs().at(attr.name).funcs()) {
      functions.push_back({function.name, {}, std::make_shared<CallGraph>(std::move(*body++))});
    }
    info->attrs.Set(attr.name, attr.is_list ? AttrValue(functions) : AttrValue(functions.front()));
  }
  info->input_types = BaseTypesOf(inputs);
  info->attrs.Set(is_loop() ? "T" : "Tin",
                  BaseTypesOf(absl::MakeConstSpan(inputs).subspan(FirstArgument(use_))));
  if (is_loop()) {
    info->output_types = info->input_types;
    if (info->attrs.Find("output_shapes") != nullptr) {
      info->attrs.Set("output_shapes", std::vector<PartialTensorShape>());
    }
  }
  return info;
}

void CalleeEditor::Commit() && {
  for (CallGraph& body : bodies_) body.Prune();
  const std::vector<bool> is_removed = FindUnneededArguments();
  if (is_loop()) ReplaceResults(&loop_body(), Without(loop_body().results->inputs(), is_removed));
  for (CallGraph& body : bodies_) RemoveFeeds(&body, is_removed);

  std::vector<Output> inputs = Without(arguments_, is_removed);
  if (FirstArgument(use_) > 0) inputs.insert(inputs.begin(), caller_->input(0));
  NodeInfoPtr info = CallerInfo(inputs, std::move(bodies_));
  if (!is_loop()) return rewriter_->Replace(*caller_, std::move(info), std::move(inputs));

  std::vector<Output> outputs;
  for (int i = 0, kept = 0; i < caller_->num_outputs(); ++i) {
    outputs.push_back(is_removed[i] ? Output() : caller_->output(kept++));
  }
  rewriter_->Replace(*caller_, std::move(info), std::move(inputs));
  rewriter_->ForgetShapesOf(*caller_);
  rewriter_->Redirect(*caller_, outputs);
}

}  // namespace graphrun
