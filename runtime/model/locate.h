// Finds the files that a user means, whichever of them, or of their folders, was named.
#ifndef GRAPHRUN_RUNTIME_MODEL_LOCATE_H_
#define GRAPHRUN_RUNTIME_MODEL_LOCATE_H_

#include <optional>
#include <string>

#include "runtime/core/status.h"

namespace graphrun {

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

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_LOCATE_H_
