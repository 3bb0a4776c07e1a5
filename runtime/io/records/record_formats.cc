#include "runtime/io/records/record_formats.h"

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/little_endian.h"

namespace graphrun {
namespace {

// The next `count` bytes, which their checksum must follow. `start` is where the record is.
StatusOr<std::string_view> TakeChecked(ByteStream* file, uint64_t count, uint64_t start) {
  constexpr uint64_t kChecksumBytes = sizeof(uint32_t);
  const uint64_t total = std::min(count, UINT64_MAX - kChecksumBytes) + kChecksumBytes;
  TF_ASSIGN_OR_RETURN(const std::string_view bytes, file->Peek(total));
  if (bytes.size() < total) return errors::DataLoss("the record at byte ", start, " is truncated");
  if (MaskCrc(Crc32c(bytes.substr(0, count))) != LoadFixed<uint32_t>(&bytes[count])) {
    return errors::DataLoss("the record at byte ", start, " has a wrong checksum",
                            start == 0 ? "; the file may be compressed, or no TFRecord file" : "");
  }
  file->Consume(total);
  return bytes.substr(0, count);
}

}  // namespace

StatusOr<bool> ReadLine(ByteStream* file, std::string* record) {
  std::string_view bytes;
  size_t end = std::string_view::npos;
  while (end == std::string_view::npos) {
    const size_t searched = bytes.size();
    TF_ASSIGN_OR_RETURN(bytes, file->Peek(searched + 1));
    if (bytes.size() == searched) break;
    end = bytes.find('\n', searched);
  }
  const bool has_line_break = end != std::string_view::npos;
  record->assign(bytes.substr(0, end));
  file->Consume(record->size() + (has_line_break ? 1 : 0));
  std::erase(*record, '\r');
  return has_line_break || !record->empty();
}

StatusOr<bool> ReadTfRecord(ByteStream* file, std::string* record) {
  TF_ASSIGN_OR_RETURN(const std::string_view rest, file->Peek(1));
  if (rest.empty()) return false;
  const uint64_t start = file->position();
  TF_ASSIGN_OR_RETURN(const std::string_view length, TakeChecked(file, sizeof(uint64_t), start));
  TF_ASSIGN_OR_RETURN(*record, TakeChecked(file, LoadFixed<uint64_t>(length.data()), start));
  return true;
}

bool StartsWithTfRecord(std::string_view bytes) {
  return bytes.size() >= kTfRecordHeaderBytes &&
         MaskCrc(Crc32c(bytes.substr(0, sizeof(uint64_t)))) ==
             LoadFixed<uint32_t>(&bytes[sizeof(uint64_t)]);
}

Status SkipHeader(ByteStream* file, const FixedLayout& layout) {
  const uint64_t frame = layout.header_bytes + layout.footer_bytes;
  const std::optional<uint64_t> size = file->size();
  if (size && (*size < frame || (*size - frame) % layout.record_bytes != 0)) {
    return errors::InvalidArgument("its ", *size, " bytes are not a header of ",
                                   layout.header_bytes, ", records of ", layout.record_bytes,
                                   " and a footer of ", layout.footer_bytes);
  }
  return file->Skip(layout.header_bytes);
}

StatusOr<bool> ReadFixedRecord(ByteStream* file, const FixedLayout& layout, std::string* record) {
  const uint64_t needed = layout.record_bytes + layout.footer_bytes;
  TF_ASSIGN_OR_RETURN(const std::string_view bytes, file->Peek(needed));
  if (bytes.size() == layout.footer_bytes) return false;
  if (bytes.size() < needed)
    return errors::DataLoss("the record at byte ", file->position(), " is truncated");
  record->assign(bytes.substr(0, layout.record_bytes));
  file->Consume(layout.record_bytes);
  return true;
}

}  // namespace graphrun
