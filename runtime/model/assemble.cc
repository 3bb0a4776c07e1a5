#include "runtime/model/assemble.h"

#include "runtime/io/file_system.h"
#include "runtime/model/anonymous_tables.h"
#include "runtime/model/file_versions.h"
#include "runtime/model/meta_graph.h"
#include "runtime/model/object_variables.h"
#include "runtime/model/saved_functions.h"
#include "runtime/model/savers.h"

namespace graphrun {
namespace {

// The checkpoint that goes with the model unless another is given; empty if there is none.
std::string OwnCheckpoint(const Model& model) {
  if (model.kind == ModelKind::kGraphDef || !IsFile(model.path)) return "";
  const std::string folder = FolderOf(model.path);
  if (model.kind == ModelKind::kSavedModel) {
    return CheckpointAt(JoinPath(folder, "variables/variables")).value_or("");
  }
  return CheckpointOfMetaGraph(model.path).value_or("");
}

// One that cannot be called must not keep the others from loading.
void TakeFunctionsForSignatures(Model& model, Graph& graph, const WarningHandler& warn) {
  for (const SavedFunction& function : ListSavedFunctions(model)) {
    if (function.is_other_trace) continue;
    const Status status = AddSavedFunction(function.signature.name, model, graph);
    if (!status.ok() && warn) warn(status.error_message());
  }
}

}  // namespace

StatusOr<Model> AssembleModel(const ModelLocation& location, const GraphFile& file,
                              const LoadOptions& options) {
  TF_ASSIGN_OR_RETURN(Graph imported, ImportGraph(file, options.import));
  const auto graph = std::make_shared<Graph>(std::move(imported));
  Model model{.path = location.file, .file = file, .graph = graph, .tags = TagsOf(file)};
  TF_RETURN_IF_ERROR(errors::WithContext(ReadMetaGraph(model), "'", model.path, "'"));
  if (model.kind == ModelKind::kSavedModel) TF_RETURN_IF_ERROR(NameAnonymousTables(*graph));
  if (!model.saver) model.saver = FindSaver(*graph);
  TieObjectVariables(model, *graph);
  if (model.signatures.empty()) TakeFunctionsForSignatures(model, *graph, options.import.warn);

  if (options.checkpoint) {
    TF_ASSIGN_OR_RETURN(model.checkpoint, LocateCheckpoint(*options.checkpoint));
  } else {
    model.checkpoint = location.checkpoint.empty() ? OwnCheckpoint(model) : location.checkpoint;
  }
  model.file_versions = VersionsOfFiles(model);
  return model;
}

}  // namespace graphrun
