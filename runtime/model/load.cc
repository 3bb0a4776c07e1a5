// LoadModel and WithSignature
#include <algorithm>

#include "runtime/core/exceptions.h"
#include "runtime/graph/node_copier.h"
#include "runtime/model/assemble.h"
#include "runtime/model/meta_graph.h"
#include "runtime/model/saved_functions.h"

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

}  // namespace

StatusOr<Model> LoadModel(const std::string& path, const LoadOptions& options) try {
  TF_ASSIGN_OR_RETURN(const ModelLocation location, LocateModel(path));
  TF_ASSIGN_OR_RETURN(const std::vector<GraphFile> graphs, GraphFile::ReadAll(location.file));
  std::vector<Tags> tag_sets;
  for (const GraphFile& graph : graphs) tag_sets.push_back(TagsOf(graph));
  const StatusOr<size_t> chosen = ChooseGraph(tag_sets, options.tags);
  TF_RETURN_IF_ERROR(errors::WithContext(chosen.status(), "'", path, "'"));

  TF_ASSIGN_OR_RETURN(Model model, AssembleModel(location, graphs[*chosen], options));
  model.other_tags = std::move(tag_sets);
  model.other_tags.erase(model.other_tags.begin() + static_cast<int64_t>(*chosen));
  return model;
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<Model> WithSignature(Model model, std::string_view name) try {
  if (name.empty() || model.FindSignature(name).ok()) return model;
  const auto graph = std::make_shared<Graph>(model.graph->EmptyLike());
  NodeCopier(graph.get()).Copy(model.graph->nodes());
  model.graph = graph;
  TF_RETURN_IF_ERROR(AddSavedFunction(std::string(name), model, *graph));
  return model;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
