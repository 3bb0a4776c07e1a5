// Walks an encoded protocol buffer in a file, and reads no more of it than is asked for.
#ifndef GRAPHRUN_RUNTIME_IO_WIRE_READER_H_
#define GRAPHRUN_RUNTIME_IO_WIRE_READER_H_

#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/input_file.h"

namespace graphrun {

// A failure to read looks like a malformed message, and status() tells the two apart.
class WireReader {
 public:
  struct Field {
    int number = 0;
    std::optional<Extent> payload;  // Of a string or message; absent for a number.
  };

  // The file, or the bytes, must outlive the reader.
  explicit WireReader(const InputFile& file);
  explicit WireReader(std::string_view bytes) : size_(bytes.size()), window_(bytes) {}
  WireReader(const WireReader&) = delete;
  WireReader& operator=(const WireReader&) = delete;

  Extent whole() const { return {0, size_}; }
  const Status& status() const { return status_; }

  bool is_in_memory() const { return file_ == nullptr || file_->contents().has_value(); }

  // Valid until the next call of any method or, if is_in_memory(), as long as the file.
  std::optional<std::string_view> View(Extent part);

  // Takes the first field off `message`. Absent where that does not start with a whole field.
  std::optional<Field> TakeField(Extent* message);

 private:
  const InputFile* file_ = nullptr;
  size_t size_;
  std::string buffer_;
  std::string_view window_;  // The bytes at hand.
  size_t window_offset_ = 0;
  Status status_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_WIRE_READER_H_
