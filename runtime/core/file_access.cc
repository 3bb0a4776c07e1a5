#include "runtime/core/file_access.h"

#include <algorithm>
#include <deque>
#include <filesystem>

namespace graphrun {
namespace {

namespace fs = std::filesystem;

fs::path Resolve(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  if (error || path.empty() || path.find('\0') != std::string::npos) return {};

  std::deque<fs::path> pending(absolute.begin(), absolute.end());
  fs::path resolved;
  for (int links = 0; !pending.empty();) {
    const fs::path name = std::move(pending.front());
    pending.pop_front();
    if (name.empty() || name == ".") continue;
    resolved = name == ".." ? resolved.parent_path() : resolved / name;
    if (!fs::is_symlink(resolved, error)) {
      // Such as a path that is too long to examine, though a shorter spelling of it would open.
      const bool is_absent =
          error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
      if (error && !is_absent) return {};
      continue;
    }
    const fs::path target = fs::read_symlink(resolved, error);
    if (error || ++links > kMaxLinks) return {};
    pending.insert(pending.begin(), target.begin(), target.end());
    resolved = resolved.parent_path();
  }
  return resolved;
}

// "'a/b'", and where that leads if it is elsewhere than it seems.
std::string Describe(const std::string& path, const fs::path& resolved) {
  std::error_code ignored;
  const bool is_plain =
      resolved.empty() || fs::absolute(path, ignored).lexically_normal() / "" == resolved / "";
  return StrCat("'", path, "'",
                is_plain ? "" : StrCat(", which leads to '", resolved.string(), "'"));
}

bool IsWithin(const fs::path& path, const std::vector<std::string>& allowed) {
  return std::any_of(allowed.begin(), allowed.end(), [&path](const std::string& entry) {
    const fs::path root = Resolve(entry);
    return !root.empty() &&
           std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
  });
}

}  // namespace

std::string ResolvedPath(const std::string& path) { return Resolve(path); }

Status FileAccess::CheckRead(const std::string& path) const {
  const fs::path resolved = Resolve(path);
  if (IsWithin(resolved, readable) || IsWithin(resolved, writable)) return OkStatus();
  if (also_allows && also_allows(path, Use::kRead)) return OkStatus();
  return errors::PermissionDenied("the graph may not read ", Describe(path, resolved),
                                  "; if you trust it, allow that with ", read_setting);
}

Status FileAccess::CheckWrite(const std::string& path) const {
  const fs::path resolved = Resolve(path);
  if (IsWithin(resolved, writable)) return OkStatus();
  if (also_allows && also_allows(path, Use::kWrite)) return OkStatus();
  return errors::PermissionDenied("the graph may not write ", Describe(path, resolved),
                                  "; if you trust it, allow that with ", write_setting);
}

}  // namespace graphrun
