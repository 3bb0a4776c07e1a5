#include "runtime/inspect/model_summary.h"

#include "runtime/core/input_file.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/file_system.h"
#include "runtime/io/model_kind.h"

namespace graphrun {
namespace {

Status CheckShard(const std::string& path) {
  if (!IsFile(path)) return errors::NotFound("the checkpoint's shard '", path, "' is missing");
  TF_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  return errors::WithContext(CheckNotLfsPointer(*file), "'", path, "'");
}

CheckpointSummary SummarizeCheckpoint(const std::string& prefix) {
  const StatusOr<Checkpoint> checkpoint = Checkpoint::Open(prefix);
  if (!checkpoint.ok()) return {.problem = checkpoint.status()};
  CheckpointSummary summary{checkpoint->version, std::ssize(checkpoint->entries)};
  for (const std::string& path : checkpoint->files) summary.problem.Update(CheckShard(path));
  return summary;
}

std::vector<Output> TensorsOf(const Graph& graph, const std::vector<Signature::Argument>& list) {
  std::vector<Output> tensors;
  for (const Signature::Argument& argument : list) {
    const StatusOr<Output> tensor = graph.FindTensor(argument.tensor);
    if (tensor.ok()) tensors.push_back(*tensor);
  }
  return tensors;
}

}  // namespace

GraphSummary SummarizeCall(const Model& model, const GraphView& view, std::vector<Output> inputs,
                           std::vector<Output> outputs) {
  const Graph& graph = *model.graph;
  KnownUse use{std::move(outputs), std::move(inputs)};
  std::vector<std::string> setup = model.init_targets;
  if (!model.checkpoint.empty() && model.saver) setup.push_back(model.saver->restore_target);
  for (const std::string& name : setup) {
    if (const Node* node = graph.NodeNamed(name)) use.setup.push_back(node);
  }
  for (const auto& [id, variable] : model.object_variables) {
    const Node* node = graph.NodeNamed(variable.node);
    if (node != nullptr && !model.checkpoint.empty()) use.setup.push_back(node);
  }
  use.has_all_variables = !model.checkpoint.empty() && !model.saver;
  return SummarizeGraph(view, use);
}

ModelSummary SummarizeModel(const Model& model, const GraphView& view, const Signature* signature) {
  if (signature == nullptr) signature = model.DefaultSignature();
  if (signature == nullptr && !model.signatures.empty()) signature = &model.signatures.front();
  std::vector<Output> inputs;
  std::vector<Output> outputs;
  if (signature != nullptr) {
    inputs = TensorsOf(*model.graph, signature->inputs);
    outputs = TensorsOf(*model.graph, signature->outputs);
  }
  ModelSummary summary{outputs.empty() ? nullptr : signature,
                       SummarizeCall(model, view, inputs, outputs)};
  if (!model.checkpoint.empty()) summary.checkpoint = SummarizeCheckpoint(model.checkpoint);
  return summary;
}

Signature::Argument CompleteArgument(const GraphView& view, Signature::Argument argument) {
  if (argument.tensor.empty()) return argument;
  const StatusOr<Output> tensor = view.graph().FindTensor(argument.tensor);
  if (!tensor.ok()) return argument;
  if (argument.dtype == DT_INVALID) argument.dtype = view.Dtype(*tensor);
  if (argument.shape.unknown_rank()) argument.shape = view.Shape(*tensor);
  return argument;
}

}  // namespace graphrun
