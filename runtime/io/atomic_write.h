// Writes files so that nobody ever sees half of one.
#ifndef GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
#define GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "runtime/core/status.h"

namespace graphrun {

// Writes to a temporary file, which takes the place of the old one only at Commit. Symbolic links
// are followed. A file that is replaced keeps its owner and permissions; a new one takes those of
// `predecessor`, if that exists. Devices, pipes and open descriptors such as /dev/stdout are
// written in place.
class AtomicFile {
 public:
  static StatusOr<std::unique_ptr<AtomicFile>> Create(const std::string& path,
                                                      const std::string& predecessor = "");
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  Status Append(std::string_view bytes);

  // Returns once the file and its name are on the disk. Call it once, and last.
  Status Commit();

  // What a kill would leave behind. Empty where the system has files without a name.
  const std::string& temporary() const { return temporary_; }

 private:
  explicit AtomicFile(std::string path) : path_(std::move(path)) {}

  std::string path_;
  std::string replaced_;  // Empty for what is written in place.
  std::string temporary_;
  int descriptor_ = -1;
};

// Writes `pieces`, one after another, as an AtomicFile.
Status WriteFileAtomically(const std::string& path, absl::Span<const std::string_view> pieces,
                           const std::string& predecessor = "");

// The file that writing to `path` would make or replace: absolute, and without links.
std::string WrittenPath(const std::string& path);

// Finds a missing folder or permission before the work whose result would be lost to it.
Status CheckWritable(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
