#include "runtime/io/wire_reader.h"

#include <algorithm>

#include "runtime/io/wire_format.h"

namespace graphrun {

WireReader::WireReader(const InputFile& file)
    : file_(&file), size_(file.size()), window_(file.contents().value_or("")) {}

std::optional<std::string_view> WireReader::View(Extent part) {
  if (part.size == 0) return "";
  if (part.offset < window_offset_ || part.end() > window_offset_ + window_.size()) {
    constexpr size_t kReadAhead = size_t{16} << 10;
    StatusOr<std::string> bytes = file_->Read(
        {part.offset, std::clamp(size_ - part.offset, part.size, part.size + kReadAhead)});
    status_.Update(bytes.status());
    if (!status_.ok()) return std::nullopt;
    buffer_ = *std::move(bytes);
    window_ = buffer_;
    window_offset_ = part.offset;
  }
  return window_.substr(part.offset - window_offset_, part.size);
}

std::optional<WireReader::Field> WireReader::TakeField(Extent* message) {
  const std::optional<std::string_view> start =
      View({message->offset, std::min(message->size, kLongestWireHeader)});
  const std::optional<WireHeader> header =
      start ? ParseWireHeader(*start, message->size) : std::nullopt;
  if (!header) return std::nullopt;
  const Extent rest = {message->offset + header->size, header->following};
  *message = {rest.end(), message->end() - rest.end()};
  return Field{header->number, header->has_payload ? std::optional(rest) : std::nullopt};
}

}  // namespace graphrun
