// The files that a graph's ops may touch. A graph is a stranger's program, so by default: none.
#ifndef GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_
#define GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_

#include <functional>
#include <string>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun {

// Each entry allows a file, or a folder with all that is below it. Paths are compared after ".."
// and symbolic links have been resolved.
struct FileAccess {
  enum class Use { kRead, kWrite };

  // PERMISSION_DENIED, which names the path and says how to allow it.
  Status CheckRead(const std::string& path) const;
  Status CheckWrite(const std::string& path) const;

  std::vector<std::string> readable;
  std::vector<std::string> writable;  // These may be read too.

  // Is asked, on the thread of the run, about each path that the lists do not allow. May be empty.
  std::function<bool(const std::string& path, Use use)> also_allows;

  // Nodes that carry this secret may touch any file. Empty for none.
  std::string trusted_mark;

  // What errors tell the user to set.
  const char* read_setting = "--allow-read";
  const char* write_setting = "--allow-write";
};

// Where opening or creating `path` would lead, even through a link whose target does not exist yet.
// Empty for a path that cannot be resolved.
std::string ResolvedPath(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_
