#include "runtime/core/file_access.h"

#include <algorithm>
#include <filesystem>

namespace graphrun {
namespace {

namespace fs = std::filesystem;

// Empty for a path that cannot be resolved.
fs::path Resolve(const std::string& path) {
  if (path.empty() || path.find('\0') != std::string::npos) return {};
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  // Dropping "absent/.." can uncover a link.
  if (!error) resolved = fs::weakly_canonical(resolved, error);
  if (error) return {};
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool IsWithin(const fs::path& path, const std::vector<std::string>& allowed) {
  return std::any_of(allowed.begin(), allowed.end(), [&path](const std::string& entry) {
    const fs::path root = Resolve(entry);
    return !root.empty() &&
           std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
  });
}

}  // namespace

Status FileAccess::CheckRead(const std::string& path) const {
  const fs::path resolved = Resolve(path);
  if (IsWithin(resolved, readable) || IsWithin(resolved, writable)) return OkStatus();
  return errors::PermissionDenied("the graph may not read '", path,
                                  "'; if you trust it, allow that with --allow-read");
}

Status FileAccess::CheckWrite(const std::string& path) const {
  if (IsWithin(Resolve(path), writable)) return OkStatus();
  return errors::PermissionDenied("the graph may not write '", path,
                                  "'; if you trust it, allow that with --allow-write");
}

}  // namespace graphrun
