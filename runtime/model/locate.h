// Finds the files that a user means, whichever of them, or of their folders, was named.
#ifndef GRAPHRUN_RUNTIME_MODEL_LOCATE_H_
#define GRAPHRUN_RUNTIME_MODEL_LOCATE_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun {

inline constexpr const char* kHubModuleFile = "tfhub_module.pb";

struct ModelLocation {
  std::string file;        // The one that holds the graph.
  std::string checkpoint;  // Set where the graph was found by way of its checkpoint.
};

StatusOr<ModelLocation> LocateModel(const std::string& path);

// What Checkpoint::Open takes, for a prefix, a pattern, any file of a checkpoint, its .meta file, a
// `checkpoint` state file, or a folder with one of those or with a SavedModel.
StatusOr<std::string> LocateCheckpoint(const std::string& path);

// The same for a prefix only. Absent if no file of a checkpoint, whole or not, has that prefix.
std::optional<std::string> CheckpointAt(const std::string& prefix);

// The one named like the file, or else the latest of its folder.
std::optional<std::string> CheckpointOfMetaGraph(const std::string& path);

// The files of the graphs that restore the checkpoint of this prefix by default: its .meta file,
// and that of the SavedModel whose variables it is.
std::vector<std::string> GraphsThatRestore(const std::string& prefix);

// Those of a checkpoint; none if it cannot be opened.
std::vector<std::string> FilesOfCheckpoint(const std::string& prefix);

// The graph's file and those that come with it: its own checkpoint and assets, and what else a
// SavedModel has.
std::vector<std::string> FilesOfModel(const std::string& graph_file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_LOCATE_H_
