#include "runtime/model/file_versions.h"

#include <sys/stat.h>

#include "runtime/io/file_system.h"

namespace graphrun {

std::map<std::string, std::string> VersionsOfFiles(const Model& model) {
  std::vector<std::string> paths;
  if (IsFile(model.checkpoint + ".index")) {
    paths = {model.checkpoint + ".index"};  // It has the checksums of the data.
  } else if (!model.checkpoint.empty()) {
    paths = MatchFiles(model.checkpoint, {.readable = {"/"}}).value_or(paths);
  }
  paths.push_back(model.path);
  for (const Asset& asset : model.assets) paths.push_back(asset.path);

  std::map<std::string, std::string> versions;
  for (const std::string& path : paths) {
    struct stat info {};
    if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) continue;
    versions[path] =
        StrCat(info.st_ino, " ", info.st_size, " ", info.st_mtim.tv_sec, " ", info.st_mtim.tv_nsec);
  }
  return versions;
}

Status CheckFilesAreUnchanged(const Model& model) {
  for (const auto& [path, version] : VersionsOfFiles(model)) {
    if (path == model.path) continue;  // A session does not open it again.
    const auto loaded = model.file_versions.find(path);
    if (loaded == model.file_versions.end() || loaded->second == version) continue;
    return errors::DataLoss("'", path, "' has changed since the model was loaded; load it again");
  }
  return OkStatus();
}

Status CheckFilesCanBeCopied(const Model& model) {
  const std::map<std::string, std::string> versions = VersionsOfFiles(model);
  std::vector<std::string> paths = {model.path};
  for (const Asset& asset : model.assets) paths.push_back(asset.path);
  for (const std::string& path : paths) {
    const auto loaded = model.file_versions.find(path);
    if (loaded == model.file_versions.end()) continue;
    if (versions.contains(path) && versions.at(path) == loaded->second) continue;
    return errors::FailedPrecondition("'", path, "' has changed since the model was loaded");
  }
  return OkStatus();
}

}  // namespace graphrun
