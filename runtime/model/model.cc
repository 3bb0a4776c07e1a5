#include "runtime/model/model.h"

#include <algorithm>

#include "runtime/core/exceptions.h"
#include "runtime/io/file_system.h"
#include "runtime/model/file_versions.h"
#include "runtime/model/locate.h"
#include "runtime/model/meta_graph.h"
#include "runtime/model/savers.h"

namespace graphrun {
namespace {

using Tags = std::vector<std::string>;

// The position of the only set that is `wanted`, or else of the only one that includes it.
std::optional<size_t> MatchTags(const std::vector<Tags>& sets, const Tags& wanted) {
  const auto exact = std::ranges::find(sets, wanted);
  if (exact != sets.end()) return exact - sets.begin();
  const auto includes = [&](const Tags& tags) { return std::ranges::includes(tags, wanted); };
  if (std::ranges::count_if(sets, includes) != 1) return std::nullopt;
  return std::ranges::find_if(sets, includes) - sets.begin();
}

StatusOr<size_t> ChooseGraph(const std::vector<Tags>& sets, const std::optional<Tags>& wanted) {
  const Tags serving(1, "serve");
  std::optional<size_t> chosen = MatchTags(sets, SortedTags(wanted.value_or(serving)));
  if (!chosen && !wanted) chosen = MatchTags(sets, {});
  if (chosen) return *chosen;

  std::vector<std::string> choices;
  for (const Tags& tags : sets) choices.push_back(StrCat("--tags '", StrJoin(tags, ","), "'"));
  if (wanted) {
    return errors::NotFound("no one graph has the tags '", StrJoin(*wanted, ","), "'; choose ",
                            StrJoin(choices, " or "));
  }
  return errors::InvalidArgument("it holds several graphs; choose ", StrJoin(choices, " or "));
}

// The checkpoint that goes with the model unless another is given; empty if there is none.
std::string OwnCheckpoint(const Model& model) {
  if (model.kind == ModelKind::kGraphDef || !IsFile(model.path)) return "";
  const std::string folder = FolderOf(model.path);
  if (model.kind == ModelKind::kSavedModel) {
    return CheckpointAt(JoinPath(folder, "variables/variables")).value_or("");
  }
  return CheckpointOfMetaGraph(model.path).value_or("");
}

}  // namespace

std::string_view ModelKindName(ModelKind kind) {
  constexpr std::string_view kNames[] = {"GraphDef", "MetaGraph", "SavedModel", "SessionBundle"};
  return kNames[static_cast<int>(kind)];
}

StatusOr<const Signature*> Model::FindSignature(std::string_view name) const {
  std::vector<std::string> names;
  for (const Signature& signature : signatures) {
    if (signature.name == name) return &signature;
    names.push_back(StrCat("'", signature.name, "'"));
  }
  return errors::NotFound("there is no signature '", name, "'; the model has ",
                          names.empty() ? "none" : StrJoin(names, ", "));
}

const Signature* Model::DefaultSignature() const {
  if (signatures.size() == 1) return &signatures.front();
  return FindSignature(kDefaultSignature).value_or(nullptr);
}

StatusOr<Model> LoadModel(const std::string& path, const LoadOptions& options) try {
  TF_ASSIGN_OR_RETURN(const ModelLocation location, LocateModel(path));
  TF_ASSIGN_OR_RETURN(const std::vector<GraphFile> graphs, GraphFile::ReadAll(location.file));
  std::vector<Tags> tag_sets;
  for (const GraphFile& graph : graphs) tag_sets.push_back(TagsOf(graph));
  const StatusOr<size_t> chosen = ChooseGraph(tag_sets, options.tags);
  TF_RETURN_IF_ERROR(errors::WithContext(chosen.status(), "'", path, "'"));

  Model model{.path = location.file, .file = graphs[*chosen], .tags = tag_sets[*chosen]};
  model.other_tags = std::move(tag_sets);
  model.other_tags.erase(model.other_tags.begin() + static_cast<int64_t>(*chosen));
  TF_ASSIGN_OR_RETURN(Graph graph, ImportGraph(model.file, options.import));
  model.graph = std::make_shared<const Graph>(std::move(graph));
  TF_RETURN_IF_ERROR(errors::WithContext(ReadMetaGraph(model), "'", model.path, "'"));
  if (!model.saver) model.saver = FindSaver(*model.graph);

  if (options.checkpoint) {
    TF_ASSIGN_OR_RETURN(model.checkpoint, LocateCheckpoint(*options.checkpoint));
  } else {
    model.checkpoint = location.checkpoint.empty() ? OwnCheckpoint(model) : location.checkpoint;
  }
  model.file_versions = VersionsOfFiles(model);
  return model;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
