// CreateSession
#include <cstdlib>
#include <filesystem>

#include "absl/container/flat_hash_set.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/input_file.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/graph/use_lists.h"
#include "runtime/io/file_system.h"
#include "runtime/io/model_kind.h"
#include "runtime/model/assets.h"
#include "runtime/model/file_versions.h"
#include "runtime/model/model.h"
#include "runtime/model/object_variables.h"
#include "runtime/model/resolve_as_of.h"
#include "runtime/model/savers.h"

namespace graphrun {
namespace {

using NamedFeeds = std::vector<std::pair<std::string, Tensor>>;

// A file that was dropped into the home folder does not make all of that its own, nor does
// /dev/stdin make the devices.
bool AllowFolder(const std::string& folder, FileAccess& access) {
  const FileAccess within{.readable = {folder}};
  const char* const home = std::getenv("HOME");
  for (const char* off_limits : {home != nullptr ? home : "/", "/dev", "/dev/fd"}) {
    if (within.CheckRead(off_limits).ok()) return false;
  }
  access.readable.push_back(folder);
  return true;
}

bool IsLink(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored);
}

// A cache keeps its files in one folder, and presents a model as links to them. So the model's
// folder is both the one that was named and the one in which its graph really lies.
void AllowModelFolder(const Model& model, FileAccess& access) {
  std::error_code error;
  const std::string real_path = std::filesystem::canonical(model.path, error);
  if (error || !IsFile(real_path)) return;
  AllowFolder(FolderOf(real_path), access);
  const std::string assets = JoinPath(FolderOf(model.path), "assets");
  if (!AllowFolder(FolderOf(model.path), access) && !model.assets.empty() && !IsLink(assets)) {
    access.readable.push_back(assets);
  }
}

// Allowing a link itself would let ReadFile see whatever file it leads to.
void AllowCheckpoint(const Checkpoint& checkpoint, FileAccess& access) {
  const bool needs_listing = checkpoint.version == 1 && !IsFile(checkpoint.prefix) &&
                             checkpoint.prefix.find(R"(-?????-of-)") == std::string::npos;
  for (const std::string& file : checkpoint.files) {
    if (needs_listing || IsLink(file)) {
      AllowFolder(FolderOf(file), access);
    } else {
      access.readable.push_back(file);
    }
  }
}

// An asset that is missing is an error only if something fails, since many are never read.
StatusOr<std::vector<std::string>> FindMissingAssets(const Model& model, const FileAccess& access) {
  std::vector<std::string> missing;
  for (const Asset& asset : model.assets) {
    TF_RETURN_IF_ERROR(errors::WithContext(access.CheckRead(asset.path), "an asset of the model"));
    if (IsFolder(asset.path)) continue;
    if (!IsFile(asset.path)) {
      missing.push_back(asset.path);
      continue;
    }
    TF_ASSIGN_OR_RETURN(const auto file, InputFile::Open(asset.path));
    TF_RETURN_IF_ERROR(
        errors::WithContext(CheckNotLfsPointer(*file), "the asset '", asset.path, "'"));
  }
  return missing;
}

// By node id: whether the node is, or comes after, one of `needed` that needs a missing op.
std::vector<bool> FindBlockedNodes(const Graph& graph, const std::vector<const Node*>& needed) {
  std::vector<const Node*> pending;
  // Calls of one function share an answer, which takes a pass over its body.
  absl::flat_hash_map<Fingerprint, bool> lacks_op;
  for (const Node* node : needed) {
    const auto [entry, is_new] = lacks_op.try_emplace(node->attrs().fingerprint().With(node->op()));
    if (is_new) entry->second = !FindMissingOps({node}).empty();
    if (entry->second) pending.push_back(node);
  }
  const UseLists uses(graph);
  std::vector<bool> blocked(graph.num_nodes());
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (blocked[node.id()]) continue;
    blocked[node.id()] = true;
    for (const Use& use : uses.Of(node)) pending.push_back(use.node);
  }
  return blocked;
}

// What `target` groups, without the members that need a missing op.
std::vector<std::string> RunnableMembers(const Graph& graph, const Node* target) {
  const std::vector<bool> blocked =
      FindBlockedNodes(graph, NeededNodes(graph, {.targets = {target}}));
  std::vector<std::string> names;
  absl::flat_hash_set<const Node*> seen;
  for (std::vector<const Node*> pending{target}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!seen.insert(node).second) continue;
    if (!blocked[node->id()]) {
      names.push_back(node->name());
    } else if (node->op() == "NoOp") {
      pending.insert(pending.end(), node->control_inputs().begin(), node->control_inputs().end());
    }
  }
  return names;
}

// Savers and init ops also cover the state of input pipelines and the like, which few runs need and
// which takes ops that graphrun lacks. That state is left without a value.
StatusOr<std::shared_ptr<Callable>> PrepareWhatCanRun(const Graph& graph, Session& session,
                                                      CallSignature signature,
                                                      const WarningHandler& warn) {
  StatusOr<std::shared_ptr<Callable>> whole = session.Prepare(signature);
  const std::string target = signature.targets.front();
  if (!errors::IsUnimplemented(whole.status())) return whole;
  signature.targets = RunnableMembers(graph, graph.NodeNamed(target));
  if (signature.targets.empty()) return whole;
  StatusOr<std::shared_ptr<Callable>> part = session.Prepare(signature);
  if (part.ok() && warn) {
    warn(StrCat("left out a part of '", target, "': ", whole.status().ToString()));
  }
  return part;
}

// Unlike Session::Run, this does not keep the plan, whose constants may be large.
Status RunOnce(const Graph& graph, Session& session, const NamedFeeds& feeds,
               const std::string& target, const RunOptions& options, const WarningHandler& warn) {
  TF_RETURN_IF_ERROR(graph.FindNode(target).status());
  CallSignature signature{.targets = {target}};
  std::vector<Tensor> values;
  for (const auto& [name, value] : feeds) {
    signature.feeds.push_back(name);
    values.push_back(value);
  }
  TF_ASSIGN_OR_RETURN(const auto callable, PrepareWhatCanRun(graph, session, signature, warn));
  std::vector<Tensor> results;
  return callable->Run(values, &results, options);
}

Status RestoreState(const Model& model, const Checkpoint& checkpoint, NamedFeeds assets,
                    Session& session, const RunOptions& options, const WarningHandler& warn) {
  TF_ASSIGN_OR_RETURN(const int by_object, RestoreObjectVariables(model, checkpoint, session));
  if (!model.saver)
    return by_object > 0 ? OkStatus() : RestoreByName(model, checkpoint, session, warn);
  assets.emplace_back(model.saver->filename_tensor, Tensor::Scalar(model.checkpoint));
  return RunOnce(*model.graph, session, assets, model.saver->restore_target, options, warn);
}

Status RestoreAndInitialize(const Model& model, const std::optional<Checkpoint>& checkpoint,
                            Session& session, const RunOptions& options,
                            const WarningHandler& warn) {
  NamedFeeds assets;
  for (const Asset& asset : model.assets) {
    if (TensorNamed(*model.graph, asset.tensor).node != nullptr) {
      assets.emplace_back(asset.tensor, Tensor::Scalar(asset.path));
    }
  }
  if (checkpoint) {
    const Status status = RestoreState(model, *checkpoint, assets, session, options, warn);
    TF_RETURN_IF_ERROR(errors::WithContext(status, "cannot restore '", model.checkpoint, "'"));
  }
  for (const std::string& target : model.init_targets) {
    const Status status = RunOnce(*model.graph, session, assets, target, options, warn);
    if (status.ok()) continue;
    if (!model.has_optional_init) return errors::WithContext(status, "cannot initialise the model");
    if (options.cancellation != nullptr) TF_RETURN_IF_ERROR(options.cancellation->Check());
    if (warn) warn(StrCat("a table stays empty: ", status.ToString()));
  }
  return OkStatus();
}

}  // namespace

StatusOr<Session> CreateSession(const Model& model, SessionOptions options,
                                const RunOptions& run_options, const WarningHandler& warn) try {
  AllowModelFolder(model, options.files);
  options.as_of = ResolveAsOf(model, options.as_of);
  std::optional<Checkpoint> checkpoint;
  if (!model.checkpoint.empty()) {
    TF_ASSIGN_OR_RETURN(checkpoint, Checkpoint::Open(model.checkpoint));
    AllowCheckpoint(*checkpoint, options.files);
  } else if (warn && model.kind == ModelKind::kSavedModel && !VariableNodes(*model.graph).empty()) {
    warn(StrCat("the model has variables, but '", FolderOf(model.path),
                "' has no variables/variables.index to restore them from"));
  }
  TF_ASSIGN_OR_RETURN(const auto missing, FindMissingAssets(model, options.files));

  Session session(WithLocalAssetPaths(model, options.files), options);
  const Status status = RestoreAndInitialize(model, checkpoint, session, run_options, warn);
  TF_RETURN_IF_ERROR(CheckFilesAreUnchanged(model));
  // If even a call of nothing fails, the fault is the options' and not the model's.
  if (!status.ok()) TF_RETURN_IF_ERROR(session.Prepare({}).status());
  for (const std::string& path : missing) {
    const std::string problem = StrCat("the asset '", path, "' is missing");
    if (errors::IsNotFound(status)) return errors::WithContext(status, problem);
    if (warn) warn(problem);
  }
  TF_RETURN_IF_ERROR(status);
  return session;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
