#include "runtime/io/plain_file.h"

#include <zlib.h>

#include <algorithm>
#include <climits>

#include "absl/cleanup/cleanup.h"
#include "runtime/core/input_file.h"
#include "runtime/core/limit_errors.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

// Appends the first member of `packed` to `out`, and takes it off.
Status InflateMember(std::string_view* packed, std::string* out) {
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const absl::Cleanup end_stream = [&stream] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed->data()));
  stream.avail_in = std::min<size_t>(packed->size(), UINT_MAX);
  for (int result = Z_OK; result != Z_STREAM_END;) {
    char block[1 << 16];
    stream.next_out = reinterpret_cast<Bytef*>(block);
    stream.avail_out = sizeof(block);
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      return errors::DataLoss("the gzip file is truncated or damaged");
    }
    out->append(block, sizeof(block) - stream.avail_out);
    if (out->size() > INT_MAX) {
      return errors::ResourceExhausted("it unpacks to more than 2 GB; unpack it with gunzip");
    }
    if (std::ssize(*out) > GetLimit(Limit::kMemory)) {
      return LimitExceeded(Limit::kMemory, "it unpacks to too many bytes");
    }
  }
  packed->remove_prefix(stream.total_in);
  return OkStatus();
}

// Like gunzip, it ignores what follows the last member.
StatusOr<std::string> Gunzip(std::string_view packed) {
  std::string contents;
  while (IsGzip(packed)) TF_RETURN_IF_ERROR(InflateMember(&packed, &contents));
  return contents;
}

}  // namespace

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

StatusOr<std::string> MakePlain(std::string bytes) {
  if (IsGzip(bytes)) {
    TF_ASSIGN_OR_RETURN(bytes, Gunzip(bytes));
  }
  const ByteOrderMark* const mark = FindByteOrderMark(bytes);
  if (mark == nullptr) return bytes;
  return ToUtf8(std::string_view(bytes).substr(mark->bytes.size()), mark->encoding);
}

StatusOr<std::string> ReadPlainFile(const std::string& path) {
  TF_ASSIGN_OR_RETURN(std::string bytes, ReadWholeFile(path));
  StatusOr<std::string> plain = MakePlain(std::move(bytes));
  TF_RETURN_IF_ERROR(errors::WithContext(plain.status(), "'", path, "'"));
  return plain;
}

}  // namespace graphrun
