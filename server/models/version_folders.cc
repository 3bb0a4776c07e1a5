#include "server/models/version_folders.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

namespace graphrun::server {
namespace {

namespace fs = std::filesystem;

void AddToStamp(const fs::path& file, FilesStamp& stamp) {
  struct stat facts {};
  if (stat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
  stamp.listing[file] = StrCat(facts.st_ino, " ", facts.st_size, " ", facts.st_mtim.tv_sec, ".",
                               facts.st_mtim.tv_nsec);
  // A copy may keep the original's time of modification, but not its time of change.
  const std::chrono::system_clock::time_point changed(
      std::chrono::seconds(facts.st_ctim.tv_sec) + std::chrono::nanoseconds(facts.st_ctim.tv_nsec));
  stamp.last_write = std::max(stamp.last_write, changed);
}

}  // namespace

StatusOr<VersionPaths> FindVersions(const std::string& base_path) {
  std::error_code error;
  std::error_code ignored;
  if (fs::is_regular_file(base_path, ignored)) return VersionPaths{{1, base_path}};
  VersionPaths versions;
  bool is_saved_model = false;
  for (fs::directory_iterator entry(base_path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    is_saved_model |= name == "saved_model.pb" || name == "saved_model.pbtxt";
    int64_t number = 0;
    if (!std::ranges::all_of(name, absl::ascii_isdigit) || !absl::SimpleAtoi(name, &number) ||
        !entry->is_directory(ignored)) {
      continue;
    }
    // Of "7" and "007", the choice must not depend on the order of the listing.
    versions[number] = std::max(versions[number], entry->path().string());
  }
  if (error) return errors::NotFound("cannot list '", base_path, "': ", error.message());
  if (versions.empty() && is_saved_model) versions[1] = base_path;
  if (!versions.empty()) return versions;
  return errors::NotFound("'", base_path, "' has no SavedModel, and no folder named by a number");
}

FilesStamp StampOf(const std::string& path) {
  FilesStamp stamp;
  AddToStamp(path, stamp);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    AddToStamp(entry->path(), stamp);
  }
  return stamp;
}

}  // namespace graphrun::server
