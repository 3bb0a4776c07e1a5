#include "runtime/training/serving_signature.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/model_summary.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/model/meta_graph.h"

namespace graphrun {
namespace {

Signature::Argument ArgumentNamedLike(const GraphView& view, Output tensor) {
  const std::string& node = tensor.node->name();
  return {tensor.index == 0 ? node : StrCat(node, "_", tensor.index), tensor.name(),
          view.Dtype(tensor), view.Shape(tensor)};
}

std::vector<InputInfo> InputsToServe(const GraphView& view, const Endpoints& endpoints) {
  std::vector<InputInfo> inputs = FindInputs(view, endpoints);
  std::erase_if(inputs, [](const InputInfo& input) {
    return !input.is_required &&
           (!input.is_training_switch() || input.default_value == input.inference_value);
  });
  const std::vector<const Node*> needed = NeededNodes(view.graph(), endpoints);
  for (const Output feed : endpoints.feeds) {
    const auto reads = [feed](const Node* node) {
      return absl::c_linear_search(node->inputs(), feed);
    };
    if (absl::c_any_of(needed, reads)) inputs.push_back(DescribeInput(view, feed));
  }
  return inputs;
}

}  // namespace

StatusOr<Signature> GuessServingSignature(const Model& model,
                                          const std::vector<std::string>& outputs,
                                          const std::vector<std::string>& fed) {
  const Graph& graph = *model.graph;
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(graph));
  const GraphSummary summary = SummarizeCall(model, view, {}, {});
  Endpoints endpoints;
  for (const std::string& name : fed) {
    if (const Output feed = TensorNamed(graph, name); feed.node) endpoints.feeds.push_back(feed);
  }
  for (const std::string& name : outputs) {
    TF_ASSIGN_OR_RETURN(const Output output, graph.FindTensor(name));
    if (!absl::c_linear_search(endpoints.fetches, output)) endpoints.fetches.push_back(output);
  }
  if (outputs.empty()) {
    if (summary.outputs.empty()) return errors::InvalidArgument("the graph has no likely output");
    endpoints.fetches.push_back(summary.outputs.front().tensor);
  }

  const std::vector<InputInfo> inputs = InputsToServe(view, endpoints);
  for (const OutputInfo& other : summary.outputs) {
    if (!other.missing_ops.empty() || absl::c_linear_search(endpoints.fetches, other.tensor))
      continue;
    endpoints.fetches.push_back(other.tensor);
    if (InputsToServe(view, endpoints).size() > inputs.size()) endpoints.fetches.pop_back();
  }

  Signature signature{.name = std::string(kDefaultSignature)};
  for (const InputInfo& input : inputs) {
    Signature::Argument& argument =
        signature.inputs.emplace_back(ArgumentNamedLike(view, input.tensor));
    if (!input.is_training_switch()) continue;
    TF_ASSIGN_OR_RETURN(argument.default_value,
                        ParseTensorLiteral(input.inference_value, input.dtype));
  }
  for (const Output output : endpoints.fetches) {
    signature.outputs.push_back(ArgumentNamedLike(view, output));
  }
  return signature;
}

}  // namespace graphrun
