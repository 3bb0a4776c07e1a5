#include "runtime/passes/callee_editor.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/size_algebra.h"

namespace graphrun {
namespace {

// Sizes that are equal in the caller share a symbol. What holds of a loop's result holds in every
// iteration, but its unknown sizes may change from one to the next.
std::vector<FeedShape> ShapesOfArguments(Rewriter* rewriter, const CalleeEditor& editor) {
  std::vector<FeedShape> shapes;
  bool are_ordinary = true;
  for (int i = 0; i < std::ssize(editor.arguments()); ++i) {
    if (!editor.IsInvariant(i)) {
      shapes.push_back({rewriter->ShapeOf(editor.caller().output(i))});
      continue;
    }
    const Output argument = editor.arguments()[i];
    ShapeRefiner& known = rewriter->InferredUpTo(*argument.node);
    FeedShape& shape = shapes.emplace_back(FeedShape{known.ShapeOf(argument)});
    for (const shape_inference::DimensionHandle dim : known.HandleOf(argument).dims()) {
      const SizeExpr size = dim.expression();
      shape.symbols.push_back(SizeAlgebra::HasNode(size) ? -size : -1);
      are_ordinary &=
          size >= 0 || known.algebra().BoundsOf(size).IsWithin({1, FeedShape::kMaxOrdinarySize});
    }
  }
  for (FeedShape& shape : shapes) shape.has_ordinary_sizes = are_ordinary && !shape.symbols.empty();
  return shapes;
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
  for (int i = 0; i < std::ssize(editor.arguments()); ++i) {
    values.push_back(editor.IsInvariant(i) ? UnconditionalConstant(editor.arguments()[i])
                                           : nullptr);
    if (values.back() != nullptr) editor.Release(i);
  }
  const std::vector<FeedShape> shapes = ShapesOfArguments(rewriter, editor);
  for (CallGraph& body : editor.bodies()) {
    for (const Node* node : body.graph.nodes()) {
      const int index = FeedIndex(*node);
      if (index >= 0 && !shapes[index].shape.unknown_rank()) body.SetFeedShape(node, shapes[index]);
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
