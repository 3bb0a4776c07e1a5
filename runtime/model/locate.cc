#include "runtime/model/locate.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/core/text_proto.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/checkpoint/sorted_table.h"
#include "runtime/io/file_system.h"
#include "runtime/io/plain_file.h"

namespace graphrun {
namespace {

using Path = std::optional<std::string>;

Path WithoutSuffix(const std::string& path, std::string_view suffix) {
  if (!path.ends_with(suffix)) return std::nullopt;
  return path.substr(0, path.size() - suffix.size());
}

struct Shard {
  std::string base;
  int count = 0;
};

// Splits "model-00001-of-00004", or a pattern of such names.
std::optional<Shard> ParseShardName(const std::string& path) {
  constexpr size_t kSuffixSize = std::string_view("-00001-of-00004").size();
  if (path.size() < kSuffixSize) return std::nullopt;
  Shard shard{path.substr(0, path.size() - kSuffixSize)};
  const std::string suffix = path.substr(shard.base.size());
  int number = 0;
  if (!absl::SimpleAtoi(suffix.substr(10), &shard.count)) return std::nullopt;
  if (path == ShardPattern(shard.base, shard.count)) return shard;
  if (!absl::SimpleAtoi(suffix.substr(1, 5), &number)) return std::nullopt;
  return path == ShardName(shard.base, number, shard.count) ? std::optional(shard) : std::nullopt;
}

// The prefix of the checkpoint that a file, or a pattern of files, belongs to.
std::string PrefixOf(const std::string& path) {
  if (const Path prefix = WithoutSuffix(path, ".index")) return *prefix;
  const std::optional<Shard> shard = ParseShardName(path);
  return shard ? WithoutSuffix(shard->base, ".data").value_or(shard->base) : path;
}

bool IsTable(const std::string& path) {
  if (!IsFile(path)) return false;
  const auto file = InputFile::Open(path);
  return file.ok() && LooksLikeSortedTable(**file);
}

Path FirstFile(const std::string& folder, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (IsFile(JoinPath(folder, name))) return JoinPath(folder, name);
  }
  return std::nullopt;
}

Path OnlyFileEndingWith(const std::string& folder, std::string_view suffix) {
  std::vector<std::string> names = ListFolder(folder);
  std::erase_if(names, [&](const std::string& name) { return !name.ends_with(suffix); });
  return names.size() == 1 ? FirstFile(folder, {names[0]}) : std::nullopt;
}

Path SavedModelIn(const std::string& folder) {
  return FirstFile(folder, {"saved_model.pb", "saved_model.pbtxt"});
}

// The folder itself, unless it holds numbered versions of a SavedModel, as servers want them.
std::string LatestVersion(const std::string& folder) {
  if (SavedModelIn(folder)) return folder;
  std::map<uint64_t, std::string> versions;
  for (const std::string& name : ListFolder(folder)) {
    uint64_t number = 0;
    const std::string path = JoinPath(folder, name);
    if (absl::SimpleAtoi(name, &number) && SavedModelIn(path)) versions[number] = path;
  }
  return versions.empty() ? folder : versions.rbegin()->second;
}

// The path in a state file is often that of the machine that wrote it, so only its last part
// counts.
StatusOr<std::string> FollowStateFile(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  proto::CheckpointState state;
  if (ParseTextProto(file, &state) || state.model_checkpoint_path().empty()) {
    return errors::InvalidArgument("'", path, "' does not name a model_checkpoint_path");
  }
  const std::string& named = state.model_checkpoint_path();
  const std::string last_part = named.substr(named.find_last_of("/\\") + 1);
  for (const std::string& name : {last_part, named}) {
    if (name.find("..") != std::string::npos && name != last_part) continue;
    if (const Path found = CheckpointAt(PrefixOf(JoinPath(FolderOf(path), name)))) return *found;
  }
  return errors::NotFound("'", path, "' names the checkpoint '", named,
                          "', which is not in its folder");
}

bool IsStateFile(const std::string& path) {
  return NameOf(path) == "checkpoint" && IsFile(path) && !IsTable(path);
}

StatusOr<std::string> CheckpointIn(const std::string& folder) {
  if (const Path found = CheckpointAt(JoinPath(folder, "variables/variables"))) return *found;
  Status failure;
  if (const std::string state = JoinPath(folder, "checkpoint"); IsStateFile(state)) {
    StatusOr<std::string> latest = FollowStateFile(state);
    if (latest.ok()) return latest;
    failure = latest.status();
  }
  std::set<std::string> prefixes;
  for (const std::string& name : ListFolder(folder)) {
    const std::string prefix = PrefixOf(name);
    if (prefix != name || IsTable(JoinPath(folder, name))) prefixes.insert(prefix);
  }
  if (prefixes.size() == 1) {
    if (const Path found = CheckpointAt(JoinPath(folder, *prefixes.begin()))) return *found;
  }
  TF_RETURN_IF_ERROR(failure);
  if (prefixes.size() < 2) return errors::NotFound("there is no checkpoint in '", folder, "'");
  return errors::InvalidArgument("'", folder, "' holds several checkpoints; name one of ",
                                 StrJoin(prefixes, ", "));
}

// Savers may write the graph once only, and Estimators write it as graph.pbtxt.
StatusOr<ModelLocation> GraphOfCheckpoint(const std::string& checkpoint) {
  const std::string prefix = PrefixOf(checkpoint);
  const std::string folder = FolderOf(prefix);
  Path file = FirstFile(folder, {NameOf(prefix) + ".meta"});
  if (!file && NameOf(prefix) == "variables") {
    file = SavedModelIn(NameOf(folder) == "variables" ? FolderOf(folder) : JoinPath(folder, ".."));
  }
  if (!file) file = OnlyFileEndingWith(folder, ".meta");
  if (!file) file = FirstFile(folder, {"graph.pbtxt", "graph.pb"});
  if (file) return ModelLocation{*file, checkpoint};
  return errors::NotFound("'", prefix, "' is a checkpoint, which holds no graph, and there is no '",
                          prefix, ".meta'; name the graph, and give this as its --checkpoint");
}

StatusOr<ModelLocation> ModelIn(const std::string& folder) {
  if (const Path file = SavedModelIn(LatestVersion(folder))) return ModelLocation{*file};
  const StatusOr<std::string> checkpoint = CheckpointIn(folder);
  if (checkpoint.ok()) return GraphOfCheckpoint(*checkpoint);
  // Those of other runtimes come last, for an error that says what they are.
  for (const std::string_view suffix :
       {".meta", ".pb", ".pbtxt", ".pb.gz", ".tflite", ".onnx", ".keras", ".h5"}) {
    const Path file = OnlyFileEndingWith(folder, suffix);
    if (file && NameOf(*file) != kHubModuleFile) return ModelLocation{*file};
  }
  return errors::WithContext(checkpoint.status(), "the folder '", folder,
                             "' has no saved_model.pb, nor just one .meta, .pb or .pbtxt file");
}

void AddFilesBelow(const std::string& folder, std::vector<std::string>& files) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    files.push_back(entry->path());
  }
}

}  // namespace

std::optional<std::string> CheckpointAt(const std::string& prefix) {
  if (IsFile(prefix + ".index") || IsFile(prefix)) return prefix;
  std::map<int, int> v1_shards;  // How many there are of each count.
  bool has_v2_data = false;
  for (const std::string& name : ListFolder(FolderOf(prefix))) {
    const std::optional<Shard> shard = ParseShardName(name);
    if (shard && shard->base == NameOf(prefix)) ++v1_shards[shard->count];
    has_v2_data |= shard && shard->base == NameOf(prefix) + ".data";
  }
  // A whole set comes before the remains of an older one.
  for (const auto& [count, present] : v1_shards) {
    if (present == count) return ShardPattern(prefix, count);
  }
  if (!v1_shards.empty()) return ShardPattern(prefix, v1_shards.begin()->first);
  return has_v2_data ? Path(prefix) : std::nullopt;
}

std::optional<std::string> CheckpointOfMetaGraph(const std::string& path) {
  if (const Path prefix = WithoutSuffix(path, ".meta")) {
    if (Path found = CheckpointAt(*prefix)) return found;
  }
  // Only for "model.meta" and "model-1000": another name may well be that of another model.
  const std::string stem = NameOf(WithoutSuffix(path, ".meta").value_or(path)) + "-";
  const StatusOr<std::string> latest = CheckpointIn(FolderOf(path));
  return latest.ok() && NameOf(*latest).starts_with(stem) ? Path(*latest) : std::nullopt;
}

StatusOr<std::string> LocateCheckpoint(const std::string& path) {
  if (IsFile(path + ".index")) return path;
  if (IsFolder(path)) return CheckpointIn(LatestVersion(path));
  if (IsStateFile(path)) return FollowStateFile(path);
  if (path == SavedModelIn(FolderOf(path)) || NameOf(path) == "saved_model.pb") {
    return CheckpointIn(FolderOf(path));
  }
  // A V1 shard or pattern says which set of shards is meant.
  const std::optional<Shard> shard = ParseShardName(path);
  if (shard && !shard->base.ends_with(".data") && (IsFile(path) || CheckpointAt(shard->base))) {
    return ShardPattern(shard->base, shard->count);
  }
  const std::string prefix = WithoutSuffix(path, ".meta").value_or(PrefixOf(path));
  if (const Path found = CheckpointAt(prefix)) return *found;
  if (path.find_first_of("*?[") != std::string::npos) return path;
  return errors::NotFound("there is no checkpoint '", prefix, "': neither '", prefix,
                          ".index' nor a V1 file of that name exists");
}

StatusOr<ModelLocation> LocateModel(const std::string& path) {
  if (IsFolder(path) && !IsFile(path + ".index")) return ModelIn(path);
  // This file only marks the SavedModel beside it as a module of TF Hub.
  if (NameOf(path) == kHubModuleFile && IsFile(path)) {
    if (const Path file = SavedModelIn(FolderOf(path))) return ModelLocation{*file};
    return errors::NotFound("'", path,
                            "' marks a TF Hub module, but there is no saved_model.pb beside it");
  }
  const bool is_graph_file =
      IsFile(path) && PrefixOf(path) == path && !IsStateFile(path) && !IsTable(path);
  if (is_graph_file) return ModelLocation{path};
  const StatusOr<std::string> checkpoint = LocateCheckpoint(path);
  if (checkpoint.ok() && (IsFile(path) || CheckpointAt(PrefixOf(*checkpoint)))) {
    return GraphOfCheckpoint(*checkpoint);
  }
  if (IsStateFile(path)) return checkpoint.status();
  return ModelLocation{IsFile(path + ".meta") ? path + ".meta" : path};
}

std::vector<std::string> GraphsThatRestore(const std::string& prefix) {
  std::vector<std::string> graphs;
  // Links may lead into a model's folder, or out of it.
  for (const std::string& spelling :
       {prefix, JoinPath(WrittenPath(FolderOf(prefix)), NameOf(prefix)),
        PrefixOf(WrittenPath(prefix + ".index"))}) {
    if (IsFile(spelling + ".meta")) graphs.push_back(spelling + ".meta");
    const std::string folder = FolderOf(spelling);
    if (NameOf(spelling) != "variables" || NameOf(folder) != "variables") continue;
    if (const Path file = SavedModelIn(FolderOf(folder))) graphs.push_back(*file);
  }
  return graphs;
}

std::vector<std::string> FilesOfCheckpoint(const std::string& prefix) {
  const StatusOr<Checkpoint> checkpoint = Checkpoint::Open(prefix);
  if (!checkpoint.ok()) return {};
  std::vector<std::string> files = checkpoint->files;
  const std::string state = JoinPath(FolderOf(prefix), "checkpoint");
  if (IsStateFile(state)) files.push_back(state);
  return files;
}

std::vector<std::string> FilesOfModel(const std::string& graph_file) {
  std::vector<std::string> files;
  const std::string folder = FolderOf(graph_file);
  if (NameOf(graph_file).starts_with("saved_model.pb")) {
    // A new saved_model.pb would hide a saved_model.pbtxt.
    for (const char* name :
         {"saved_model.pb", "fingerprint.pb", "keras_metadata.pb", kHubModuleFile}) {
      files.push_back(JoinPath(folder, name));
    }
    for (const char* name : {"variables", "assets", "assets.extra"})
      AddFilesBelow(JoinPath(folder, name), files);
  } else if (graph_file.ends_with(".meta")) {
    if (const Path checkpoint = CheckpointOfMetaGraph(graph_file))
      files = FilesOfCheckpoint(*checkpoint);
  }
  files.push_back(graph_file);
  return files;
}

}  // namespace graphrun
