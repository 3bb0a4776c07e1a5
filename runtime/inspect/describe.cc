#include "runtime/inspect/describe.h"

#include <set>

#include "runtime/core/exceptions.h"
#include "runtime/inspect/model_summary.h"

namespace graphrun {
namespace {

Signature::Argument ArgumentFor(const GraphView& view, Output tensor) {
  return CompleteArgument(view, {.key = tensor.name(), .tensor = tensor.name()});
}

std::vector<std::string> EachOnce(std::vector<std::string> names) {
  std::set<std::string> seen;
  std::erase_if(names, [&seen](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

void DescribeArguments(const GraphView& view, const ModelSummary& summary, ModelDescription* out) {
  if (summary.signature == nullptr) {
    for (const InputInfo& input : summary.graph.inputs) {
      if (input.is_required) out->inputs.push_back(ArgumentFor(view, input.tensor));
    }
    for (const OutputInfo& output : summary.graph.outputs) {
      out->outputs.push_back(ArgumentFor(view, output.tensor));
    }
    return;
  }
  out->signature = summary.signature->name;
  out->has_order = summary.signature->is_function;
  for (const Signature::Argument& input : summary.signature->inputs) {
    out->inputs.push_back(CompleteArgument(view, input));
  }
  for (const Signature::Argument& output : summary.signature->outputs) {
    out->outputs.push_back(CompleteArgument(view, output));
  }
}

}  // namespace

StatusOr<ModelDescription> DescribeModel(const Model& model, std::string_view signature) try {
  const Signature* chosen = nullptr;
  if (!signature.empty()) {
    TF_ASSIGN_OR_RETURN(chosen, model.FindSignature(signature));
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  const ModelSummary summary = SummarizeModel(model, view, chosen);

  ModelDescription description{.parameter_count = summary.graph.parameter_count};
  DescribeArguments(view, summary, &description);
  for (const OutputInfo& output : summary.graph.outputs) {
    for (const Node* node : output.initializers) description.initializers.push_back(node->name());
  }
  for (const MissingOp& missing : summary.graph.needed_missing_ops) {
    description.missing_ops.push_back(missing.op);
  }
  description.initializers = EachOnce(std::move(description.initializers));
  description.missing_ops = EachOnce(std::move(description.missing_ops));
  return description;
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<std::vector<Signature::Argument>> DescribeTensors(
    const Graph& graph, const std::vector<std::string>& names) try {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(graph));
  std::vector<Signature::Argument> tensors;
  for (const std::string& name : names) {
    TF_ASSIGN_OR_RETURN(const Output tensor, graph.FindTensor(name));
    tensors.push_back(ArgumentFor(view, tensor));
  }
  return tensors;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
