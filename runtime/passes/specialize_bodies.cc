#include "runtime/passes/callee_editor.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

void SetShapeOfFeed(CallGraph* body, const Node& feed, const PartialTensorShape& shape) {
  if (shape.unknown_rank()) return;
  auto info = std::make_shared<NodeInfo>(*feed.info());
  info->attrs.Set("shape", shape);
  body->graph.ReplaceNode(&feed, std::move(info), {});
}

// A feed that a loop's body hands on to the next iteration stays, but only for that.
Status ReplaceByConstant(Rewriter* body, const Node& feed, const Constant& value, bool hands_on) {
  TF_ASSIGN_OR_RETURN(const Output constant, body->AddConstant(feed.name() + "/value", value));
  body->Redirect(feed.output(0), constant);
  if (hands_on) body->SetInput(*body->call().results, FeedIndex(feed), feed.output(0));
  return OkStatus();
}

Status Specialize(Rewriter* rewriter, CalleeEditor editor) {
  std::vector<const Constant*> values;
  std::vector<PartialTensorShape> shapes;
  for (int i = 0; i < std::ssize(editor.arguments()); ++i) {
    const Output argument = editor.arguments()[i];
    values.push_back(editor.IsInvariant(i) ? UnconditionalConstant(argument) : nullptr);
    if (values.back() != nullptr) editor.Release(i);
    // What holds of a loop's result holds in every iteration.
    shapes.push_back(
        rewriter->ShapeOf(editor.IsInvariant(i) ? argument : editor.caller().output(i)));
  }
  for (CallGraph& body : editor.bodies()) {
    for (const Node* node : body.graph.nodes()) {
      if (FeedIndex(*node) >= 0) SetShapeOfFeed(&body, *node, shapes[FeedIndex(*node)]);
    }
    const bool hands_on = editor.is_loop() && &body == &editor.loop_body();
    Rewriter inner(&body);
    TF_RETURN_IF_ERROR(inner.Sweep([&](const Node& node) {
      const Constant* value = FeedIndex(node) >= 0 ? values[FeedIndex(node)] : nullptr;
      return value == nullptr ? OkStatus() : ReplaceByConstant(&inner, node, *value, hands_on);
    }));
    // So that nothing only waits for such a feed.
    TF_RETURN_IF_ERROR(BypassIdentities(&inner));
  }
  std::move(editor).Commit();
  return OkStatus();
}

}  // namespace

Status SpecializeBodies(Rewriter* rewriter) {
  int64_t budget = kMaxCopiedNodes;
  return rewriter->Sweep([&](const Node& node) {
    std::optional<CalleeEditor> editor = CalleeEditor::Open(rewriter, node, &budget);
    return editor ? Specialize(rewriter, *std::move(editor)) : OkStatus();
  });
}

}  // namespace graphrun
