#include "runtime/io/records/plain_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/io/file_system.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/records/record_formats.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

Status PipeError(const std::string& path) {
  const int error = errno;
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot read '", path, "': ", std::generic_category().message(error))};
}

class Pipe {
 public:
  Pipe(std::string path, int descriptor, const Cancellation* cancellation)
      : path_(std::move(path)), descriptor_(descriptor), cancellation_(cancellation) {}
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(descriptor_); }

  StatusOr<bool> Read(std::string* bytes) {
    constexpr int kPatienceInMs = 100;
    while (!is_at_end_) {
      if (cancellation_ != nullptr) TF_RETURN_IF_ERROR(cancellation_->Check());
      pollfd awaited = {.fd = descriptor_, .events = POLLIN};
      if (poll(&awaited, 1, kPatienceInMs) == 0) continue;
      char block[1 << 16];
      const ssize_t count = read(descriptor_, block, sizeof(block));
      if (count < 0 && errno != EINTR && errno != EAGAIN) return PipeError(path_);
      is_at_end_ = count == 0;
      if (count <= 0) continue;
      bytes->append(block, count);
      return true;
    }
    return false;
  }

 private:
  std::string path_;
  int descriptor_;
  const Cancellation* cancellation_;
  bool is_at_end_ = false;
};

ByteSource RestOf(std::shared_ptr<ByteStream> stream) {
  return [stream = std::move(stream)](std::string* bytes) -> StatusOr<bool> {
    TF_ASSIGN_OR_RETURN(const std::string_view block, stream->Peek(1));
    bytes->append(block);
    stream->Consume(block.size());
    return !block.empty();
  };
}

ByteSource RestAsUtf8(std::shared_ptr<ByteStream> stream, const char* encoding) {
  return [stream = std::move(stream), encoding](std::string* bytes) -> StatusOr<bool> {
    constexpr size_t kLongestCharacter = 4;
    TF_ASSIGN_OR_RETURN(const std::string_view block, stream->Peek(kLongestCharacter));
    if (block.empty()) return false;
    std::string_view rest = block;
    TF_ASSIGN_OR_RETURN(const std::string text, TakeAsUtf8(&rest, encoding));
    if (text.empty()) {
      return errors::InvalidArgument("it starts as ", encoding, " text, but byte ",
                                     stream->position(), " is not");
    }
    bytes->append(text);
    stream->Consume(block.size() - rest.size());
    return true;
  };
}

// One of the four headers is "x^", with which text may start too.
bool IsZlib(std::string_view bytes) {
  return bytes.starts_with("\x78\x01") || bytes.starts_with("\x78\x9c") ||
         bytes.starts_with("\x78\xda") || (bytes.starts_with("x^") && !LooksLikeText(bytes));
}

// The length of a first TFRecord may look like any wrapping.
StatusOr<PlainStream> Unwrap(std::shared_ptr<ByteStream> stored,
                             std::shared_ptr<const InputFile> file) {
  PlainStream plain = {stored, stored, std::move(file)};
  TF_ASSIGN_OR_RETURN(std::string_view head, stored->Peek(kTfRecordHeaderBytes));
  if (!StartsWithTfRecord(head) && (IsGzip(head) || IsZlib(head))) {
    plain.bytes = std::make_shared<ByteStream>(
        RestOf(stored), IsGzip(head) ? Compression::kGzip : Compression::kZlib);
    TF_ASSIGN_OR_RETURN(head, plain.bytes->Peek(kTfRecordHeaderBytes));
  }
  const ByteOrderMark* const mark = StartsWithTfRecord(head) ? nullptr : FindByteOrderMark(head);
  if (mark == nullptr) return plain;
  plain.bytes->Consume(mark->bytes.size());
  if (std::string_view(mark->encoding) != "UTF-8") {
    plain.bytes = std::make_shared<ByteStream>(RestAsUtf8(plain.bytes, mark->encoding));
  }
  return plain;
}

}  // namespace

StatusOr<PlainStream> PlainStream::Open(const std::string& path, const Cancellation* cancellation) {
  if (path != "-" && IsFile(path)) {
    TF_ASSIGN_OR_RETURN(std::shared_ptr<const InputFile> file, InputFile::Open(path));
    return Of(std::move(file));
  }
  // Without O_NONBLOCK, a named pipe would wait for its writer where nothing can end that.
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return PipeError(path);
  const auto pipe = std::make_shared<Pipe>(path, descriptor, cancellation);
  const ByteSource source = [pipe](std::string* bytes) { return pipe->Read(bytes); };
  return Unwrap(std::make_shared<ByteStream>(source), nullptr);
}

StatusOr<PlainStream> PlainStream::Of(std::shared_ptr<const InputFile> file) {
  auto stored = std::make_shared<ByteStream>(file, Compression::kNone);
  return Unwrap(std::move(stored), std::move(file));
}

double PlainStream::ShareRead() const {
  if (file == nullptr || file->size() == 0) return 0;
  return static_cast<double>(stored->position()) / static_cast<double>(file->size());
}

StatusOr<std::shared_ptr<const InputFile>> PlainStream::Rest() {
  if (file != nullptr && bytes == stored && bytes->position() == 0) return file;
  TF_ASSIGN_OR_RETURN(const std::string_view all, bytes->Peek(UINT64_MAX));
  return std::make_shared<const InputFile>(std::string(all));
}

}  // namespace graphrun
