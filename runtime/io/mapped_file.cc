#include "runtime/io/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>

#include "absl/cleanup/cleanup.h"

namespace graphrun {
namespace {

Status ReadError(const std::string& path, int error) {
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot read '", path, "': ", std::generic_category().message(error))};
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

}  // namespace

StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return ReadError(path, errno);
  const absl::Cleanup close_file = [descriptor] { close(descriptor); };

  struct stat info {};
  if (fstat(descriptor, &info) != 0) return ReadError(path, errno);
  if (S_ISREG(info.st_mode) && info.st_size > 0) {
    const void* mapping = mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping != MAP_FAILED) {
      return std::shared_ptr<const MappedFile>(new MappedFile(mapping, info.st_size));
    }
  }
  TF_ASSIGN_OR_RETURN(std::string contents, ReadStream(descriptor, path));
  return std::make_shared<const MappedFile>(std::move(contents));
}

MappedFile::~MappedFile() {
  if (is_mapped_) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::Evict(std::string_view part) const {
  if (!is_mapped_) return;
  const size_t into_page = (part.data() - bytes_.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char*>(part.data()) - into_page, into_page + part.size(), MADV_DONTNEED);
}

}  // namespace graphrun
