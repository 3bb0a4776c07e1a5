#include "runtime/io/records/byte_stream.h"

#include <zlib.h>

#include <algorithm>

#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

constexpr size_t kBlockBytes = 64 << 10;

ByteSource BlocksOf(std::shared_ptr<const InputFile> file) {
  return
      [file = std::move(file), offset = size_t{0}](std::string* bytes) mutable -> StatusOr<bool> {
        const size_t count = std::min(kBlockBytes, file->size() - offset);
        if (count == 0) return false;
        TF_ASSIGN_OR_RETURN(const std::string block, file->Read({offset, count}));
        bytes->append(block);
        offset += count;
        return true;
      };
}

}  // namespace

StatusOr<Compression> CompressionNamed(std::string_view name) {
  if (name.empty()) return Compression::kNone;
  if (name == "ZLIB") return Compression::kZlib;
  if (name == "GZIP") return Compression::kGzip;
  return errors::InvalidArgument("the compression must be '', 'ZLIB' or 'GZIP', found '", name,
                                 "'");
}

// Compressed streams that follow each other are read as one.
class ByteStream::Inflater {
 public:
  explicit Inflater(Compression compression) {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + (compression == Compression::kGzip ? kGzipHeader : 0)) !=
        Z_OK)
      throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  bool needs_input() const { return stream_.avail_in == 0; }
  bool is_between_streams() const { return is_between_streams_; }

  void SetInput(std::string packed) {
    packed_ = std::move(packed);
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = packed_.size();
  }

  // Appends up to a block. False if the input is damaged.
  bool Inflate(std::string* bytes) {
    const size_t before = bytes->size();
    bytes->resize(before + kBlockBytes);
    stream_.next_out = reinterpret_cast<Bytef*>(bytes->data() + before);
    stream_.avail_out = kBlockBytes;
    const int result = inflate(&stream_, Z_NO_FLUSH);
    bytes->erase(bytes->size() - stream_.avail_out);
    is_between_streams_ = result == Z_STREAM_END;
    return is_between_streams_ ? inflateReset(&stream_) == Z_OK : result == Z_OK;
  }

 private:
  z_stream stream_{};
  std::string packed_;
  bool is_between_streams_ = true;
};

ByteStream::ByteStream(std::shared_ptr<const InputFile> file, Compression compression)
    : ByteStream(BlocksOf(file), compression) {
  if (compression == Compression::kNone) size_ = file->size();
}

ByteStream::ByteStream(ByteSource source, Compression compression) : source_(std::move(source)) {
  if (compression != Compression::kNone) inflater_ = std::make_unique<Inflater>(compression);
}

ByteStream::~ByteStream() = default;

StatusOr<bool> ByteStream::UnpackBlock() {
  if (inflater_->needs_input()) {
    std::string packed;
    TF_ASSIGN_OR_RETURN(const bool has_block, source_(&packed));
    if (!has_block && inflater_->is_between_streams()) return false;
    inflater_->SetInput(std::move(packed));
  }
  // What comes before the damage is still read. The next call meets the damage again.
  const size_t before = buffer_.size();
  if (inflater_->Inflate(&buffer_) || buffer_.size() > before) return true;
  return errors::DataLoss("the file is truncated, damaged or not compressed as was said");
}

Status ByteStream::Fill(uint64_t count) {
  buffer_.erase(0, std::exchange(start_, 0));
  while (buffer_.size() < count) {
    // A reader will want a copy, and growing takes another.
    if (std::ssize(buffer_) > GetLimit(Limit::kMemory) / 3) {
      return LimitExceeded(Limit::kMemory,
                           StrCat("out of memory for the record at byte ", position_));
    }
    TF_ASSIGN_OR_RETURN(const bool has_block,
                        inflater_ == nullptr ? source_(&buffer_) : UnpackBlock());
    if (!has_block) break;
  }
  return OkStatus();
}

Status ByteStream::Skip(uint64_t count) {
  while (count > 0) {
    TF_ASSIGN_OR_RETURN(const std::string_view bytes, Peek(1));
    if (bytes.empty()) break;
    const size_t skipped = std::min<uint64_t>(count, bytes.size());
    Consume(skipped);
    count -= skipped;
  }
  return OkStatus();
}

}  // namespace graphrun
