// A file's bytes, read-only.
#ifndef GRAPHRUN_RUNTIME_IO_MAPPED_FILE_H_
#define GRAPHRUN_RUNTIME_IO_MAPPED_FILE_H_

#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// A regular file is mapped, and must not be changed in place while it is open. Anything else, such
// as a pipe, is read whole. Thread-safe.
class MappedFile {
 public:
  // Errors name the path.
  static StatusOr<std::shared_ptr<const MappedFile>> Open(const std::string& path);

  explicit MappedFile(std::string contents) : contents_(std::move(contents)), bytes_(contents_) {}
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Lets the system drop the pages of `part` from this process's memory. They can still be read.
  void Evict(std::string_view part) const;

 private:
  MappedFile(const void* mapping, size_t size)
      : bytes_(static_cast<const char*>(mapping), size), is_mapped_(true) {}

  std::string contents_;
  std::string_view bytes_;
  bool is_mapped_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_MAPPED_FILE_H_
