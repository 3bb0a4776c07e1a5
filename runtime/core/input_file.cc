#include "runtime/core/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "runtime/core/limit_errors.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

constexpr int kEndOfFile = -1;

Status ReadError(const std::string& path, int error) {
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot read '", path, "': ", std::generic_category().message(error))};
}

Status ChangedError(const std::string& path) {
  return errors::DataLoss("'", path, "' has changed since it was opened; load it again");
}

StatusOr<std::string> ReadStream(int descriptor, const std::string& path) {
  std::string contents;
  char block[1 << 16];
  while (contents.size() < INT_MAX) {
    const ssize_t count = read(descriptor, block, sizeof(block));
    if (count == 0) return contents;
    if (count > 0) {
      contents.append(block, count);
    } else if (errno != EINTR) {
      return ReadError(path, errno);
    }
  }
  return errors::ResourceExhausted("'", path, "' is not a regular file, and gave more than 2 GB");
}

// Returns 0, an errno or kEndOfFile.
int ReadFully(int descriptor, Extent part, char* bytes) {
  for (size_t done = 0; done < part.size;) {
    const ssize_t count =
        pread(descriptor, bytes + done, part.size - done, static_cast<off_t>(part.offset + done));
    if (count == 0) return kEndOfFile;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

bool IsSameTime(const timespec& a, const timespec& b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

}  // namespace

StatusOr<std::shared_ptr<const InputFile>> InputFile::Open(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return ReadError(path, errno);
  absl::Cleanup close_file = [descriptor] { close(descriptor); };

  struct stat info {};
  if (fstat(descriptor, &info) != 0) return ReadError(path, errno);
  // The files of /proc and /sys give 0 or a page as their size.
  if (S_ISREG(info.st_mode) && info.st_size > sysconf(_SC_PAGESIZE)) {
    std::unique_ptr<const InputFile> file(new InputFile(path, descriptor, info));
    std::move(close_file).Cancel();
    return std::shared_ptr<const InputFile>(std::move(file));
  }
  TF_ASSIGN_OR_RETURN(std::string contents, ReadStream(descriptor, path));
  return std::make_shared<const InputFile>(std::move(contents));
}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::string_view> InputFile::contents() const {
  if (descriptor_ >= 0) return std::nullopt;
  return contents_;
}

Status InputFile::ReadInto(Extent part, char* bytes, IfChanged if_changed) const {
  if (descriptor_ < 0) {
    contents_.copy(bytes, part.size, part.offset);
    return OkStatus();
  }
  constexpr size_t kPiece = size_t{512} << 10;
  const auto pieces = static_cast<int64_t>((part.size + kPiece - 1) / kPiece);
  std::atomic<int> failure = 0;
  ParallelFor(pieces, kPiece, [&](int64_t first, int64_t last) {
    const size_t begin = first * kPiece;
    const Extent some = {part.offset + begin, std::min(last * kPiece, part.size) - begin};
    if (const int error = ReadFully(descriptor_, some, bytes + begin)) failure = error;
  });
  // A writer changes the file's times before its bytes, so they are looked at afterwards.
  if (failure == kEndOfFile || (if_changed == IfChanged::kFail && HasChanged()))
    return ChangedError(path_);
  return failure == 0 ? OkStatus() : ReadError(path_, failure);
}

Status InputFile::CheckUnchanged() const {
  return descriptor_ >= 0 && HasChanged() ? ChangedError(path_) : OkStatus();
}

bool InputFile::HasChanged() const {
  struct stat now {};
  if (fstat(descriptor_, &now) != 0) return true;
  if (now.st_size != opened_.st_size || !IsSameTime(now.st_mtim, opened_.st_mtim)) return true;
  if (IsSameTime(now.st_ctim, opened_.st_ctim)) return false;
  // Unless something else explains this, a writer has set the time back, as `cp -p` does.
  struct stat named {};
  const bool has_moved = stat(path_.c_str(), &named) != 0 || named.st_ino != now.st_ino;
  return !has_moved && now.st_nlink == opened_.st_nlink && now.st_mode == opened_.st_mode &&
         now.st_uid == opened_.st_uid && now.st_gid == opened_.st_gid;
}

StatusOr<std::string> InputFile::Read(Extent part) const {
  if (part.size > static_cast<size_t>(GetLimit(Limit::kMemory))) {
    return LimitExceeded(Limit::kMemory,
                         StrCat("cannot read ", part.size, " bytes of '", path_, "'"));
  }
  std::string bytes(part.size, '\0');
  TF_RETURN_IF_ERROR(ReadInto(part, bytes.data()));
  return bytes;
}

StatusOr<std::string> InputFile::ReadHead(size_t count) const {
  return Read({0, std::min(count, size())});
}

StatusOr<std::string> InputFile::ReadTail(size_t count) const {
  count = std::min(count, size());
  return Read({size() - count, count});
}

StatusOr<std::string> ReadWholeFile(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  return file->Read({0, file->size()});
}

}  // namespace graphrun
