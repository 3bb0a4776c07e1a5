#include "runtime/io/staged_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "runtime/io/durability.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

namespace fs = std::filesystem;

// Absolute, and without a final slash.
fs::path RealPathOf(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return path;
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

// A process that was killed leaves its folder behind, and in a container the next has the same id.
StatusOr<std::string> CreateStagingFolder(const fs::path& target) {
  for (int serial = 0;; ++serial) {
    std::string staging = StrCat(target.string(), ".partial-", getpid(), "-", serial);
    if (mkdir(staging.c_str(), 0777) == 0) return staging;
    if (errno == EEXIST) continue;
    const std::error_code error(errno, std::generic_category());
    return Status(absl::ErrnoToStatusCode(error.value()),
                  StrCat("cannot create '", staging, "': ", error.message()));
  }
}

StatusOr<std::string> StageFolderFor(const std::string& path) {
  const fs::path target = RealPathOf(path);
  std::error_code error;
  if (fs::exists(target, error) && !(IsFolder(target) && ListFolder(target).empty())) {
    return errors::AlreadyExists("'", path, "' exists, and is not an empty folder");
  }
  TF_RETURN_IF_ERROR(CreateFolders(target.parent_path()));
  return CreateStagingFolder(target);
}

// Links can lead in circles, into the copy, or to one folder in exponentially many ways. So no
// folder that is in `seen` is entered.
Status CopyTree(const fs::path& from, const fs::path& to, std::set<fs::path>& seen) {
  std::error_code error;
  if (!IsFolder(from)) {
    fs::copy_file(from, to, error);
  } else if (!seen.insert(RealPathOf(from)).second) {
    return errors::FailedPrecondition("cannot copy '", from.string(),
                                      "': it leads to a folder that is part of the copy already");
  } else {
    TF_RETURN_IF_ERROR(CreateFolders(to));
    seen.insert(RealPathOf(to));
    for (fs::directory_iterator entry(from, error), end; !error && entry != end;
         entry.increment(error)) {
      TF_RETURN_IF_ERROR(CopyTree(entry->path(), to / entry->path().filename(), seen));
    }
  }
  if (!error) return OkStatus();
  return errors::FailedPrecondition("cannot copy '", from.string(), "': ", error.message());
}

Status FlushTree(const std::string& path) {
  for (const std::string& name : ListFolder(path)) {
    TF_RETURN_IF_ERROR(FlushTree(JoinPath(path, name)));
  }
  return FlushToDisk(path);
}

}  // namespace

Status CheckFolderIsWritable(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const std::string staging, StageFolderFor(path));
  rmdir(staging.c_str());
  return OkStatus();
}

Status WriteFolderAtomically(const std::string& path,
                             absl::FunctionRef<Status(const std::string& folder)> fill) {
  const fs::path target = RealPathOf(path);
  TF_ASSIGN_OR_RETURN(const std::string staging, StageFolderFor(path));
  const auto remove_staging = absl::MakeCleanup([&staging] {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
  });
  if (const int folder = open(staging.c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    CopyOwnerAndPermissions(target, folder);
    close(folder);
  }
  TF_RETURN_IF_ERROR(fill(staging));
  TF_RETURN_IF_ERROR(FlushTree(staging));
  std::error_code error;
  fs::rename(staging, target, error);
  if (!error) return FlushToDisk(target.parent_path());
  return errors::FailedPrecondition("cannot write '", path, "': ", error.message());
}

Status CopyPath(const std::string& from, const std::string& to) {
  TF_RETURN_IF_ERROR(CreateFolders(FolderOf(to)));
  std::set<fs::path> seen;
  return CopyTree(from, to, seen);
}

bool IsWithin(const std::string& path, const std::string& other) {
  std::error_code error;
  if (fs::equivalent(path, other, error)) return true;
  const fs::path inner = RealPathOf(path);
  const fs::path outer = RealPathOf(other);
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

}  // namespace graphrun
