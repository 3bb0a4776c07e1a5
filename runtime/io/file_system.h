// Questions about paths, without exceptions.
#ifndef GRAPHRUN_RUNTIME_IO_FILE_SYSTEM_H_
#define GRAPHRUN_RUNTIME_IO_FILE_SYSTEM_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/file_access.h"

namespace graphrun {

// These follow symbolic links. A pipe or a device is neither a file nor a folder.
bool IsFile(const std::string& path);
bool IsFolder(const std::string& path);

// Whether both exist and are one file or folder, by whatever links and spellings.
bool IsSameFile(const std::string& path, const std::string& other);

// "a/b" and "c" for "a/b/c"; "." and "c" for "c".
std::string FolderOf(const std::string& path);
std::string NameOf(const std::string& path);

// `name` is taken as relative, whatever it starts with.
std::string JoinPath(const std::string& folder, std::string_view name);

// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> ListFolder(const std::string& folder);

// With any that are missing above it. Returns once they are on the disk.
Status CreateFolders(const std::string& folder);

// The paths that match a shell pattern and that `access` allows to be read, sorted. Fails unless it
// allows the part of the pattern before the first wildcard.
StatusOr<std::vector<std::string>> MatchFiles(const std::string& pattern, const FileAccess& access);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_FILE_SYSTEM_H_
