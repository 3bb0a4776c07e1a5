#include "runtime/io/durability.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace graphrun {

Status FlushToDisk(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 ? errno : FlushDescriptor(descriptor);
  if (descriptor >= 0) close(descriptor);
  if (error == 0) return OkStatus();
  if (error == EACCES) {  // A folder may be writable, and yet not open to be read.
    sync();
    return OkStatus();
  }
  return {
      absl::ErrnoToStatusCode(error),
      StrCat("cannot flush '", path, "' to the disk: ", std::generic_category().message(error))};
}

int FlushDescriptor(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
}

void CopyOwnerAndPermissions(const std::string& original, int descriptor) {
  struct stat info {};
  if (stat(original.c_str(), &info) != 0) return;
  // Only root may give a file away, but any member of its group may keep that.
  for (const uid_t owner : {info.st_uid, static_cast<uid_t>(-1)}) {
    if (fchown(descriptor, owner, info.st_gid) == 0) break;
  }
  fchmod(descriptor, info.st_mode & (S_ISDIR(info.st_mode) ? 07777 : 0777));
}

}  // namespace graphrun
