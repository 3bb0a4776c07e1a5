#include "runtime/io/plain_file.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <climits>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

using namespace std::string_view_literals;

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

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

// Whether `bytes` start with Latin text in which each character has a zero byte at this offset.
bool StartsWithWideLatin(std::string_view bytes, size_t zero_offset) {
  constexpr size_t kProbedBytes = 8;
  if (bytes.size() < kProbedBytes || bytes.size() % 2 != 0) return false;
  for (size_t i = 0; i < kProbedBytes; i += 2) {
    const unsigned char character = bytes[i + 1 - zero_offset];
    const bool is_text = !absl::ascii_iscntrl(character) || absl::ascii_isspace(character);
    if (!is_text || bytes[i + zero_offset] != '\0') return false;
  }
  return true;
}

// iconv's name for it; null for anything but wide text.
const char* WideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (StartsWithWideLatin(bytes, 1)) return "UTF-16LE";
  return StartsWithWideLatin(bytes, 0) ? "UTF-16BE" : nullptr;
}

StatusOr<std::string> ToUtf8(std::string_view text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return errors::Unimplemented("this system cannot convert ", encoding, "; save it as UTF-8");
  }
  const absl::Cleanup close_converter = [converter] { iconv_close(converter); };
  std::string result(text.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(text.data());
  char* out = result.data();
  size_t in_left = text.size();
  size_t out_left = result.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  if (in_left > 0) {
    return errors::InvalidArgument("it starts as ", encoding, " text, but byte ",
                                   text.size() - in_left, " is not");
  }
  result.resize(result.size() - out_left);
  return result;
}

}  // namespace

StatusOr<std::shared_ptr<const MappedFile>> MakePlain(std::shared_ptr<const MappedFile> file) {
  if (IsGzip(file->bytes())) {
    TF_ASSIGN_OR_RETURN(std::string contents, Gunzip(file->bytes()));
    file = std::make_shared<const MappedFile>(std::move(contents));
  }
  if (const char* const encoding = WideEncodingOf(file->bytes())) {
    TF_ASSIGN_OR_RETURN(std::string text, ToUtf8(file->bytes(), encoding));
    file = std::make_shared<const MappedFile>(std::move(text));
  }
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  if (!file->bytes().starts_with(kUtf8Mark)) return file;
  return std::make_shared<const MappedFile>(std::string(file->bytes().substr(kUtf8Mark.size())));
}

StatusOr<std::shared_ptr<const MappedFile>> OpenPlainFile(const std::string& path) {
  TF_ASSIGN_OR_RETURN(std::shared_ptr<const MappedFile> file, MappedFile::Open(path));
  StatusOr<std::shared_ptr<const MappedFile>> plain = MakePlain(std::move(file));
  TF_RETURN_IF_ERROR(errors::WithContext(plain.status(), "'", path, "'"));
  return plain;
}

}  // namespace graphrun
