#include "cli/library_folder.h"

#include <filesystem>

namespace graphrun::cli {

std::string LibraryFolder() {
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (exists(own / "libgraphrun_gpu.so")) return own;
  return weakly_canonical(own / GRAPHRUN_BIN_TO_LIB);
}

}  // namespace graphrun::cli
