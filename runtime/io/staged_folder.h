// Writes a folder so that nobody ever sees half of it.
#ifndef GRAPHRUN_RUNTIME_IO_STAGED_FOLDER_H_
#define GRAPHRUN_RUNTIME_IO_STAGED_FOLDER_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "runtime/core/status.h"

namespace graphrun {

// Lets `fill` write to a temporary folder beside `path`, and then renames that. `path` must be new
// or an empty folder, which keeps its owner. Returns once all is on the disk. On an error nothing
// is left behind.
Status WriteFolderAtomically(const std::string& path,
                             absl::FunctionRef<Status(const std::string& folder)> fill);

// Finds what would make that fail, before the work whose result would be lost to it.
Status CheckFolderIsWritable(const std::string& path);

// Copies a file, or a folder with all that it holds, and creates the folders above `to`. Links are
// followed, but it is an error to reach a folder twice.
Status CopyPath(const std::string& from, const std::string& to);

// Whether `path` is `other` or lies within it, once links are resolved. Neither need exist.
bool IsWithin(const std::string& path, const std::string& other);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_STAGED_FOLDER_H_
