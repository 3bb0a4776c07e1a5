#include "runtime/model/assets.h"

#include <map>

#include "absl/strings/str_split.h"
#include "runtime/graph/node_copier.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/io/file_system.h"
#include "runtime/model/meta_graph.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

// Absent unless the node is a constant string.
std::optional<std::string> PathIn(const Node* node) {
  const Constant* constant = node != nullptr ? node->constant() : nullptr;
  if (constant == nullptr || constant->dtype() != DT_STRING || constant->shape().dims() != 0) {
    return std::nullopt;
  }
  const StatusOr<Tensor> value = constant->Load();
  return value.ok() ? std::optional<std::string>(*value->data<tstring>()) : std::nullopt;
}

// Those that a MetaGraph lists, and those that tables are filled from.
std::vector<const Node*> UndeclaredAssets(const Model& model) {
  std::vector<const Node*> nodes;
  for (const std::string& name : NodesOfCollection(model.file, "asset_filepaths")) {
    nodes.push_back(model.graph->NodeNamed(name));
  }
  for (const Node* node : model.graph->nodes()) {
    if (node->trait<trait::Initializes>() == nullptr) continue;
    for (const ArgDef& input : node->info()->registration->def.inputs) {
      if (input.name != "filename") continue;
      nodes.push_back(
          BehindIdentities(node->input(node->info()->InputRange(input.name)->begin)).node);
    }
  }
  return nodes;
}

// Tries the ends of the path, the longest first, so that "en/vocab.txt" and "de/vocab.txt" stay
// apart.
std::optional<std::string> SeekBeside(const std::string& folder, const std::string& path) {
  constexpr size_t kMostParts = 8;
  const std::vector<std::string> parts =
      absl::StrSplit(path, absl::ByAnyChar("/\\"), absl::SkipEmpty());
  for (size_t count = std::min(parts.size(), kMostParts); count > 0; --count) {
    const absl::Span<const std::string> last = absl::MakeSpan(parts).last(count);
    if (std::ranges::count(last, "..") > 0) continue;
    for (const std::string_view below : {"", "assets/"}) {
      const std::string candidate = JoinPath(folder, StrCat(below, StrJoin(last, "/")));
      if (IsFile(candidate)) return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const Graph> WithLocalAssetPaths(const Model& model, const FileAccess& access) {
  std::map<const Node*, std::string> paths;
  for (const Asset& asset : model.assets) {
    const Node* node = TensorNamed(*model.graph, asset.tensor).node;
    if (PathIn(node)) paths[node] = asset.path;
  }
  for (const Node* node : UndeclaredAssets(model)) {
    const std::optional<std::string> path = PathIn(node);
    if (!path || paths.contains(node) || (access.CheckRead(*path).ok() && IsFile(*path))) continue;
    const std::optional<std::string> found = SeekBeside(FolderOf(model.path), *path);
    if (found && access.CheckRead(*found).ok()) paths[node] = *found;
  }
  if (paths.empty()) return model.graph;

  auto graph = std::make_shared<Graph>(model.graph->EmptyLike());
  NodeCopier copier(graph.get());
  copier.Copy(model.graph->nodes());
  for (const auto& [node, path] : paths) {
    auto info = std::make_shared<NodeInfo>(*node->info());
    info->attrs.Set("value", Tensor::Scalar(path));
    graph->ReplaceNode(copier.CopyOf(node), std::move(info), {});
  }
  return graph;
}

}  // namespace graphrun
