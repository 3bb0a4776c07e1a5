#include "runtime/io/file_system.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "runtime/io/durability.h"

namespace graphrun {

namespace fs = std::filesystem;

bool IsFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool IsSameFile(const std::string& path, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(path, other, ignored);
}

std::string FolderOf(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string NameOf(const std::string& path) { return fs::path(path).filename(); }

std::string JoinPath(const std::string& folder, std::string_view name) {
  return StrCat(folder, folder.ends_with('/') ? "" : "/", name);
}

std::vector<std::string> ListFolder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Status CreateFolders(const std::string& folder) {
  if (IsFolder(folder)) return OkStatus();
  // With "absent/.." resolved first, no folder is made that the result does not lie in.
  std::error_code error;
  const fs::path direct = fs::weakly_canonical(fs::absolute(folder, error), error);
  std::vector<fs::path> parents;  // Those that get a new entry.
  for (fs::path path = direct; path.has_relative_path() && !IsFolder(path);) {
    path = parents.emplace_back(path.parent_path());
  }
  if (!error) fs::create_directories(direct, error);
  if (error) {
    return {absl::ErrnoToStatusCode(error.value()),
            StrCat("cannot create the folder '", folder, "': ", error.message())};
  }
  for (const fs::path& parent : parents) TF_RETURN_IF_ERROR(FlushToDisk(parent));
  return OkStatus();
}

StatusOr<std::vector<std::string>> MatchFiles(const std::string& pattern,
                                              const FileAccess& access) {
  const size_t wildcard = pattern.find_first_of("*?[\\");
  TF_RETURN_IF_ERROR(access.CheckRead(
      wildcard == std::string::npos ? pattern : FolderOf(pattern.substr(0, wildcard + 1))));

  glob_t found{};
  const absl::Cleanup free_found = [&found] { globfree(&found); };
  if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_PERIOD, nullptr, &found) == GLOB_NOSPACE) {
    return errors::ResourceExhausted("too many files match '", pattern, "'");
  }
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(paths, [&](const std::string& path) {
    const bool is_dots = path != pattern && (NameOf(path) == "." || NameOf(path) == "..");
    return is_dots || !access.CheckRead(path).ok();
  });
  std::ranges::sort(paths);
  return paths;
}

}  // namespace graphrun
