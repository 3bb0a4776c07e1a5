// The files that a graph's ops may touch. A graph is a stranger's program, so by default: none.
#ifndef GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_
#define GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_

#include <string>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun {

// Each entry allows a file, or a folder with all that is below it. Paths are compared after ".."
// and symbolic links have been resolved.
struct FileAccess {
  // PERMISSION_DENIED, which names the path and says how to allow it.
  Status CheckRead(const std::string& path) const;
  Status CheckWrite(const std::string& path) const;

  std::vector<std::string> readable;
  std::vector<std::string> writable;  // These may be read too.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FILE_ACCESS_H_
