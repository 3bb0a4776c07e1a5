#include "runtime/model/object_variables.h"

#include "absl/container/flat_hash_set.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/saved_variables.h"
#include "runtime/model/savers.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

const Node* VariableNamed(const Graph& graph, const std::string& name) {
  const Node* node = graph.NodeNamed(name);
  return node != nullptr && DeclaresVariable(*node->info()) ? node : nullptr;
}

void ShareVariable(const Node& original, const Node* copy, Graph& graph) {
  auto info = std::make_shared<NodeInfo>(*copy->info());
  info->attrs.Set("shared_name", VariableName(*original.info()));
  graph.ReplaceNode(copy, std::move(info), {});
}

// For a variable that only saved functions capture, in a model without a saver.
StatusOr<const Node*> DeclareVariable(int id, const proto::SavedVariable& saved, Graph& graph) {
  TF_ASSIGN_OR_RETURN(const PartialTensorShape shape, PartialShapeFromProto(saved.shape()));
  TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                      MakeNodeInfoForInputs(
                          graph.UniqueName(StrCat("object_", id)), "VarHandleOp",
                          {{"dtype", static_cast<DataType>(saved.dtype())}, {"shape", shape}}, {}));
  return graph.AddNode(std::move(info), {});
}

absl::flat_hash_set<std::string> NamesOfRestoredVariables(const Model& model) {
  absl::flat_hash_set<std::string> names;
  if (!model.saver) return names;
  const Node* target = model.graph->NodeNamed(model.saver->restore_target);
  for (const Node* node : NeededNodes(*model.graph, {.targets = {target}})) {
    if (DeclaresVariable(*node->info())) names.insert(VariableName(*node->info()));
  }
  return names;
}

}  // namespace

void TieObjectVariables(Model& model, Graph& graph) {
  const std::map<int, ObjectVariable> variables = VariablesOfObjects(model.file);
  if (variables.empty()) return;
  for (const auto& [id, variable] : variables) {
    const Node* node = VariableNamed(graph, variable.node);
    const Node* restored = VariableNamed(graph, variable.restored_node);
    if (node != nullptr && restored != nullptr && node != restored) {
      ShareVariable(*node, restored, graph);
    }
  }

  const absl::flat_hash_set<std::string> restored = NamesOfRestoredVariables(model);
  const auto& objects = model.file.meta_graph()->object_graph_def().nodes();
  for (const auto& [id, variable] : variables) {
    const Node* node = VariableNamed(graph, variable.node);
    if (node == nullptr && !model.saver) {
      node = DeclareVariable(id, objects[id].variable(), graph).value_or(nullptr);
    }
    if (node == nullptr) continue;
    const bool is_missed = !restored.contains(VariableName(*node->info()));
    model.object_variables[id] = {node->name(), is_missed ? variable.key : ""};
  }
}

absl::flat_hash_set<std::string> NamesOfSavedVariables(const Model& model) {
  absl::flat_hash_set<std::string> names = NamesOfRestoredVariables(model);
  for (const auto& [id, variable] : model.object_variables) {
    const Node* node = VariableNamed(*model.graph, variable.node);
    if (node != nullptr && !variable.missed_key.empty()) names.insert(VariableName(*node->info()));
  }
  if (model.saver) return names;
  for (const Node* node : VariableNodes(*model.graph)) names.insert(VariableName(*node->info()));
  return names;
}

StatusOr<int> RestoreObjectVariables(const Model& model, const Checkpoint& checkpoint,
                                     Session& session) {
  int count = 0;
  for (const auto& [id, variable] : model.object_variables) {
    if (variable.missed_key.empty() || !checkpoint.entries.contains(variable.missed_key)) continue;
    TF_ASSIGN_OR_RETURN(const Node* node, model.graph->FindNode(variable.node));
    TF_ASSIGN_OR_RETURN(const Tensor value, checkpoint.Read(variable.missed_key));
    TF_RETURN_IF_ERROR(session.AssignVariable(*node, value));
    ++count;
  }
  return count;
}

StatusOr<std::vector<SavedSlice>> ObjectVariablesToSave(const Model& model, Session& session) {
  std::vector<SavedSlice> slices;
  for (const auto& [id, variable] : model.object_variables) {
    if (variable.missed_key.empty()) continue;
    TF_ASSIGN_OR_RETURN(const Node* node, model.graph->FindNode(variable.node));
    const StatusOr<Tensor> value = session.ReadVariable(*node);
    if (errors::IsFailedPrecondition(value.status())) continue;
    TF_RETURN_IF_ERROR(value.status());
    slices.push_back({variable.missed_key, TensorSlice(value->shape()), *value});
  }
  if (model.saver || slices.empty() || model.checkpoint.empty()) return slices;
  TF_ASSIGN_OR_RETURN(const Checkpoint restored, Checkpoint::Open(model.checkpoint));
  if (restored.entries.contains(kObjectGraphKey)) {
    TF_ASSIGN_OR_RETURN(const Tensor objects, restored.Read(kObjectGraphKey));
    slices.push_back({kObjectGraphKey, TensorSlice(objects.shape()), objects});
  }
  return slices;
}

}  // namespace graphrun
