#include "runtime/inspect/warm_up.h"

#include <algorithm>

#include "runtime/core/exceptions.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

StatusOr<Endpoints> EndpointsOfSignature(const Graph& graph, const Signature& signature) {
  Endpoints endpoints;
  for (const Signature::Argument& input : signature.inputs) {
    TF_ASSIGN_OR_RETURN(endpoints.feeds.emplace_back(), graph.FindTensor(input.tensor));
  }
  for (const Signature::Argument& output : signature.outputs) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph.FindTensor(output.tensor));
  }
  return endpoints;
}

// The nodes of a function are judged by themselves.
bool IsWithoutEffect(const Node& node) {
  const bool only_gives_handle =
      node.num_inputs() == 0 && node.num_outputs() == 1 &&
      (node.output(0).dtype() == DT_RESOURCE || IsRefType(node.output(0).dtype()));
  return node.is_pure() || only_gives_handle || node.runs_functions() || IsVariable(node) ||
         node.trait<trait::ReadsVariable>() != nullptr ||
         node.trait<trait::Placeholder>() != nullptr || node.trait<ControlFlow>() != nullptr ||
         node.trait<trait::ForwardsInputs>() != nullptr ||
         node.trait<trait::ReadsTable>() != nullptr || node.op() == "Assert" ||
         node.op().starts_with("TensorArray");
}

}  // namespace

bool MayHaveEffects(const Model& model, const Signature& signature) {
  const StatusOr<Endpoints> endpoints = EndpointsOfSignature(*model.graph, signature);
  return !endpoints.ok() ||
         !std::ranges::all_of(WithFunctionBodies(NeededNodes(*model.graph, *endpoints)),
                              [](const Node* node) { return IsWithoutEffect(*node); });
}

Status CheckRunnable(const Model& model, Session& session, const Signature& signature) try {
  TF_ASSIGN_OR_RETURN(const Endpoints endpoints, EndpointsOfSignature(*model.graph, signature));
  const std::vector<const Node*> needed = NeededNodes(*model.graph, endpoints);
  for (const MissingOp& missing : FindMissingOps(needed, /*has_gpu=*/true)) {
    return errors::Unimplemented(missing.reason);
  }
  if (model.kind != ModelKind::kSavedModel || !model.checkpoint.empty()) return OkStatus();
  for (const Node* node : needed) {
    if (!IsVariable(*node) || session.ReadVariable(*node).ok()) continue;
    return errors::FailedPrecondition("the variable '", node->name(),
                                      "' has no value, since variables/variables.index is missing");
  }
  return OkStatus();
} catch (...) {
  return errors::FromCurrentException();
}

Status WarmUp(const Model& model, Session& session, const Signature& signature,
              const RunOptions& options) try {
  if (MayHaveEffects(model, signature)) return OkStatus();
  TF_ASSIGN_OR_RETURN(const Endpoints endpoints, EndpointsOfSignature(*model.graph, signature));
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  ShapeOverrides shapes;
  for (const Output feed : endpoints.feeds) {
    if (std::ranges::count(shapes, feed, &ShapeOverrides::value_type::first) == 0)
      shapes.emplace_back(feed, view.Shape(feed));
  }
  const StatusOr<Feeds> made_up = MakeUpInputs(view, endpoints, {}, shapes);
  if (!made_up.ok()) return OkStatus();

  // By the signature's own names and in its order, so that real calls find the same plan.
  std::vector<std::pair<std::string, Tensor>> feeds;
  for (size_t i = 0; i < signature.inputs.size(); ++i) {
    const auto feed = std::ranges::find(*made_up, endpoints.feeds[i], &Feeds::value_type::first);
    if (feed != made_up->end()) feeds.emplace_back(signature.inputs[i].tensor, feed->second);
  }
  std::vector<std::string> fetches;
  for (const Signature::Argument& output : signature.outputs) fetches.push_back(output.tensor);
  const Status status = session.Run(feeds, fetches, {}, options).status();
  const bool blames_model = errors::IsUnimplemented(status) || errors::IsDataLoss(status) ||
                            errors::IsFailedPrecondition(status);
  return blames_model ? status : OkStatus();
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
