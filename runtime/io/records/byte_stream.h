// Reads a file from front to back, unpacking it on the way, and holds only what is being looked at.
#ifndef GRAPHRUN_RUNTIME_IO_RECORDS_BYTE_STREAM_H_
#define GRAPHRUN_RUNTIME_IO_RECORDS_BYTE_STREAM_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/input_file.h"

namespace graphrun {

enum class Compression { kNone, kZlib, kGzip };

// TensorFlow's names: "", "ZLIB" and "GZIP".
StatusOr<Compression> CompressionNamed(std::string_view name);

// Appends some more bytes, or returns false at the end, however often it is called there.
using ByteSource = std::function<StatusOr<bool>(std::string* bytes)>;

// Damage to compressed bytes is DATA_LOSS, once reading gets there. Not thread-safe.
class ByteStream {
 public:
  ByteStream(std::shared_ptr<const InputFile> file, Compression compression);
  explicit ByteStream(ByteSource source, Compression compression = Compression::kNone);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // The bytes that come next: at least `count`, unless the file ends first. They are valid until
  // the next Peek or Skip. Memory grows with the bytes that there are, within the limit on it.
  StatusOr<std::string_view> Peek(uint64_t count) {
    if (buffer_.size() - start_ < count) TF_RETURN_IF_ERROR(Fill(count));
    return std::string_view(buffer_).substr(start_);
  }

  // Moves past bytes that Peek has given.
  void Consume(size_t count) {
    start_ += count;
    position_ += count;
  }

  // Moves past any number of bytes, or to the end.
  Status Skip(uint64_t count);

  // In the unpacked bytes. The size is only known for a file without compression.
  uint64_t position() const { return position_; }
  std::optional<uint64_t> size() const { return size_; }

 private:
  class Inflater;

  Status Fill(uint64_t count);

  // Appends some bytes to the buffer, or returns false at the end.
  StatusOr<bool> UnpackBlock();

  ByteSource source_;
  std::optional<uint64_t> size_;
  std::unique_ptr<Inflater> inflater_;  // Null without compression.
  std::string buffer_;
  size_t start_ = 0;  // In the buffer.
  uint64_t position_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_RECORDS_BYTE_STREAM_H_
