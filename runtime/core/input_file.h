// A file whose parts are read when they are needed.
//
// Files are never mapped into memory: whoever wrote over one would change the mapping, and whoever
// truncated it would end this process.
#ifndef GRAPHRUN_RUNTIME_CORE_INPUT_FILE_H_
#define GRAPHRUN_RUNTIME_CORE_INPUT_FILE_H_

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

struct Extent {
  size_t end() const { return offset + size; }

  size_t offset = 0;
  size_t size = 0;
};

// Gives the bytes that the file had when it was opened or, once it has been written to, DATA_LOSS.
// Renaming, replacing or removing it does no harm. Errors name the path. Thread-safe.
class InputFile {
 public:
  // What is no regular file, such as a pipe, is read whole at once.
  static StatusOr<std::shared_ptr<const InputFile>> Open(const std::string& path);

  explicit InputFile(std::string contents) : contents_(std::move(contents)) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  size_t size() const { return descriptor_ < 0 ? contents_.size() : opened_.st_size; }

  // The whole file, if that is in memory.
  std::optional<std::string_view> contents() const;

  // kRead is for a caller that has a checksum of the bytes.
  enum class IfChanged { kFail, kRead };

  Status CheckUnchanged() const;

  // `part` must lie within the file. A large one is read on ThreadCount() threads.
  Status ReadInto(Extent part, char* bytes, IfChanged if_changed = IfChanged::kFail) const;
  StatusOr<std::string> Read(Extent part) const;

  // At most `count` bytes of either end.
  StatusOr<std::string> ReadHead(size_t count) const;
  StatusOr<std::string> ReadTail(size_t count) const;

 private:
  InputFile(std::string path, int descriptor, const struct stat& opened)
      : path_(std::move(path)), descriptor_(descriptor), opened_(opened) {}

  bool HasChanged() const;

  std::string contents_;
  std::string path_;
  int descriptor_ = -1;
  struct stat opened_ {};
};

StatusOr<std::string> ReadWholeFile(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_INPUT_FILE_H_
