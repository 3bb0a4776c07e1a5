#include "runtime/io/atomic_write.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "runtime/io/durability.h"

namespace graphrun {
namespace {

namespace fs = std::filesystem;

// The functions below return an errno value, or 0.

// What a path leads to, once its links are followed.
struct Destination {
  fs::path path;
  std::optional<int> descriptor;  // Set where the path names one of this process's descriptors.
  std::optional<mode_t> mode;     // Set where something exists at the path.
};

fs::path ParentPath(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

int Resolve(fs::path path, Destination* destination) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code error;
    int descriptor = 0;
    if (absl::SimpleAtoi(path.filename().string(), &descriptor) &&
        fs::equivalent(ParentPath(path), "/dev/fd", error)) {
      destination->descriptor = descriptor;
      return 0;
    }
    destination->path = path;
    struct stat info {};
    if (lstat(path.c_str(), &info) != 0) return errno == ENOENT && path.has_filename() ? 0 : errno;
    if (!S_ISLNK(info.st_mode)) {
      destination->mode = info.st_mode;
      return 0;
    }
    path = ParentPath(path) / fs::read_symlink(path, error);
    if (error) return error.value();
  }
  return ELOOP;
}

int CheckAccess(const Destination& destination) {
  if (destination.descriptor) return fcntl(*destination.descriptor, F_GETFD) < 0 ? errno : 0;
  if (destination.mode) {
    if (S_ISDIR(*destination.mode)) return EISDIR;
    if (access(destination.path.c_str(), W_OK) != 0) return errno;
    if (!S_ISREG(*destination.mode)) return 0;
  }
  return access(ParentPath(destination.path).c_str(), W_OK) != 0 ? errno : 0;
}

// Calls `create` with new names beside `path` until one is free.
int CreateTemporary(const fs::path& path, absl::FunctionRef<int(const char*)> create,
                    std::string* name) {
  static std::atomic<int> serial = 0;
  while (true) {
    const fs::path candidate =
        ParentPath(path) / StrCat(".graphrun-", getpid(), "-", serial++, ".tmp");
    if (create(candidate.c_str()) >= 0) {
      *name = candidate;
      return 0;
    }
    if (errno != EEXIST) return errno;
  }
}

// Where the system allows, the file gets its name last, so that a kill leaves nothing behind.
int OpenTemporary(const fs::path& path, int* descriptor, std::string* name) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  if (access("/proc/self/fd", X_OK) == 0) {
    *descriptor = open(ParentPath(path).c_str(), kFlags | O_TMPFILE, 0666);
    if (*descriptor >= 0) return 0;
  }
  const auto create = [descriptor](const char* candidate) {
    return *descriptor = open(candidate, kFlags | O_CREAT | O_EXCL, 0666);
  };
  return CreateTemporary(path, create, name);
}

int NameTemporary(const fs::path& path, int descriptor, std::string* name) {
  const std::string self = StrCat("/proc/self/fd/", descriptor);
  const auto link_to = [&self](const char* candidate) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, candidate, AT_SYMLINK_FOLLOW);
  };
  return CreateTemporary(path, link_to, name);
}

Status WriteStatus(const std::string& path, int error) {
  if (error == 0) return OkStatus();
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot write '", path, "': ", std::generic_category().message(error))};
}

StatusOr<Destination> WritableDestination(const std::string& path) {
  Destination destination;
  TF_RETURN_IF_ERROR(WriteStatus(path, Resolve(path, &destination)));
  TF_RETURN_IF_ERROR(WriteStatus(path, CheckAccess(destination)));
  return destination;
}

}  // namespace

StatusOr<std::unique_ptr<AtomicFile>> AtomicFile::Create(const std::string& path,
                                                         const std::string& predecessor) {
  TF_ASSIGN_OR_RETURN(const Destination destination, WritableDestination(path));
  std::unique_ptr<AtomicFile> file(new AtomicFile(path));
  if (destination.descriptor || (destination.mode && !S_ISREG(*destination.mode))) {
    file->descriptor_ = destination.descriptor
                            ? fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                            : open(destination.path.c_str(), O_WRONLY | O_CLOEXEC);
    TF_RETURN_IF_ERROR(WriteStatus(path, file->descriptor_ < 0 ? errno : 0));
    return file;
  }
  file->replaced_ = destination.path;
  TF_RETURN_IF_ERROR(
      WriteStatus(path, OpenTemporary(destination.path, &file->descriptor_, &file->temporary_)));
  CopyOwnerAndPermissions(destination.mode ? file->replaced_ : predecessor, file->descriptor_);
  return file;
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

Status AtomicFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return WriteStatus(path_, errno);
    if (count > 0) bytes.remove_prefix(count);
  }
  return OkStatus();
}

Status AtomicFile::Commit() {
  int error = FlushDescriptor(descriptor_);
  if (error == 0 && !replaced_.empty() && temporary_.empty()) {
    error = NameTemporary(replaced_, descriptor_, &temporary_);
  }
  // Network file systems may report a full disk only now.
  if (close(std::exchange(descriptor_, -1)) != 0 && error == 0) error = errno;
  if (error != 0 || replaced_.empty()) return WriteStatus(path_, error);
  if (rename(temporary_.c_str(), replaced_.c_str()) != 0) return WriteStatus(path_, errno);
  temporary_.clear();
  return FlushToDisk(ParentPath(replaced_));
}

Status WriteFileAtomically(const std::string& path, absl::Span<const std::string_view> pieces,
                           const std::string& predecessor) {
  TF_ASSIGN_OR_RETURN(const auto file, AtomicFile::Create(path, predecessor));
  for (const std::string_view piece : pieces) TF_RETURN_IF_ERROR(file->Append(piece));
  return file->Commit();
}

std::string WrittenPath(const std::string& path) {
  Destination destination;
  if (Resolve(path, &destination) != 0 || destination.descriptor) return path;
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(destination.path, error), error);
  return error ? path : resolved.string();
}

Status CheckWritable(const std::string& path) { return WritableDestination(path).status(); }

}  // namespace graphrun
