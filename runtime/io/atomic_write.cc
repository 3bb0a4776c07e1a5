#include "runtime/io/atomic_write.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "runtime/io/durability.h"

namespace graphrun {
namespace {

namespace fs = std::filesystem;

using Pieces = absl::Span<const std::string_view>;

// The functions below return an errno value, or 0.

// What a path leads to, once its links are followed.
struct Destination {
  fs::path path;
  std::optional<int> descriptor;  // Set where the path names one of this process's descriptors.
  std::string predecessor;        // The file whose owner and permissions a new one takes.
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
      destination->predecessor = path;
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

// Returns once the bytes are on the disk.
int WriteAll(int descriptor, Pieces pieces) {
  for (std::string_view rest : pieces) {
    while (!rest.empty()) {
      const ssize_t count = write(descriptor, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return errno;
      if (count > 0) rest.remove_prefix(count);
    }
  }
  return FlushDescriptor(descriptor);
}

// Network file systems may report a full disk only now.
int Close(int descriptor, int earlier_error) {
  return close(descriptor) != 0 && earlier_error == 0 ? errno : earlier_error;
}

// Calls `create` with new names beside the destination until one is free.
int CreateTemporary(const Destination& destination, absl::FunctionRef<int(const char*)> create,
                    fs::path* name) {
  static std::atomic<int> serial = 0;
  while (true) {
    const fs::path candidate =
        ParentPath(destination.path) / StrCat(".graphrun-", getpid(), "-", serial++, ".tmp");
    if (create(candidate.c_str()) >= 0) {
      *name = candidate;
      return 0;
    }
    if (errno != EEXIST) return errno;
  }
}

// Where the system allows, the file gets its name last, so that a kill leaves nothing behind.
int WriteTemporary(const Destination& destination, Pieces pieces, fs::path* name) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  int descriptor = access("/proc/self/fd", X_OK) == 0
                       ? open(ParentPath(destination.path).c_str(), kFlags | O_TMPFILE, 0666)
                       : -1;
  if (descriptor < 0) {
    const auto create = [&descriptor](const char* path) {
      return descriptor = open(path, kFlags | O_CREAT | O_EXCL, 0666);
    };
    if (const int error = CreateTemporary(destination, create, name); error != 0) return error;
  }
  CopyOwnerAndPermissions(destination.predecessor, descriptor);
  int error = WriteAll(descriptor, pieces);
  if (error == 0 && name->empty()) {
    const std::string self = StrCat("/proc/self/fd/", descriptor);
    const auto link_to = [&self](const char* path) {
      return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    };
    error = CreateTemporary(destination, link_to, name);
  }
  return Close(descriptor, error);
}

int Replace(const Destination& destination, Pieces pieces) {
  fs::path temporary;
  int error = WriteTemporary(destination, pieces, &temporary);
  if (error == 0 && rename(temporary.c_str(), destination.path.c_str()) != 0) error = errno;
  if (error != 0 && !temporary.empty()) unlink(temporary.c_str());
  return error;
}

Status WriteStatus(const std::string& path, int error) {
  if (error == 0) return OkStatus();
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot write '", path, "': ", std::generic_category().message(error))};
}

Status Write(const std::string& path, const Destination& destination, Pieces pieces) {
  if (destination.descriptor) return WriteStatus(path, WriteAll(*destination.descriptor, pieces));
  if (!destination.mode || S_ISREG(*destination.mode)) {
    TF_RETURN_IF_ERROR(WriteStatus(path, Replace(destination, pieces)));
    return FlushToDisk(ParentPath(destination.path));
  }
  const int descriptor = open(destination.path.c_str(), O_WRONLY | O_CLOEXEC);
  return WriteStatus(path,
                     descriptor < 0 ? errno : Close(descriptor, WriteAll(descriptor, pieces)));
}

StatusOr<Destination> WritableDestination(const std::string& path) {
  Destination destination;
  TF_RETURN_IF_ERROR(WriteStatus(path, Resolve(path, &destination)));
  TF_RETURN_IF_ERROR(WriteStatus(path, CheckAccess(destination)));
  return destination;
}

}  // namespace

Status WriteFileAtomically(const std::string& path, Pieces pieces, const std::string& predecessor) {
  TF_ASSIGN_OR_RETURN(Destination destination, WritableDestination(path));
  if (!destination.mode) destination.predecessor = predecessor;
  return Write(path, destination, pieces);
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
