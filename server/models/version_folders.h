// Finds the versions of a model on disk, and tells when their files change.
#ifndef GRAPHRUN_SERVER_MODELS_VERSION_FOLDERS_H_
#define GRAPHRUN_SERVER_MODELS_VERSION_FOLDERS_H_

#include <chrono>
#include <map>
#include <string>

#include "graphrun.h"

namespace graphrun::server {

using VersionPaths = std::map<int64_t, std::string, std::greater<>>;

// The folders in `base_path` whose names are numbers. Without any, a SavedModel or a model file at
// `base_path` itself is version 1.
StatusOr<VersionPaths> FindVersions(const std::string& base_path);

struct FilesStamp {
  bool operator==(const FilesStamp& other) const { return listing == other.listing; }

  std::map<std::string, std::string> listing;  // The identity, size and time of each file.
  std::chrono::system_clock::time_point last_write;
};

// Of a file, or of all below a folder.
FilesStamp StampOf(const std::string& path);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_VERSION_FOLDERS_H_
