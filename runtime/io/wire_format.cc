#include "runtime/io/wire_format.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace graphrun {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };

}  // namespace

std::optional<WireHeader> ParseWireHeader(std::string_view start, size_t available) {
  google::protobuf::io::CodedInputStream header(
      reinterpret_cast<const uint8_t*>(start.data()),
      static_cast<int>(std::min(start.size(), kLongestWireHeader)));
  const uint32_t tag = header.ReadTag();
  const uint32_t type = tag & 7;
  const auto number = static_cast<int>(tag >> 3);
  if (number == 0) return std::nullopt;

  uint64_t length = type == kFixed64 ? 8 : 4;
  if (type == kVarint || type == kLengthDelimited) {
    if (!header.ReadVarint64(&length)) return std::nullopt;
    if (type == kVarint) length = 0;
  } else if (type != kFixed32 && type != kFixed64) {
    return std::nullopt;
  }
  const auto size = static_cast<size_t>(header.CurrentPosition());
  if (length > available - size) return std::nullopt;
  return WireHeader{number, type == kLengthDelimited, size, length};
}

std::optional<WireField> TakeField(std::string_view* bytes) {
  if (bytes->size() >= 2) {
    // Most fields of a record are short, with a byte for the tag and one for the length.
    const auto tag = static_cast<uint8_t>((*bytes)[0]);
    const auto length = static_cast<uint8_t>((*bytes)[1]);
    if ((tag & 0x87) == kLengthDelimited && tag >> 3 != 0 && length < 0x80 &&
        length <= bytes->size() - 2) {
      const std::string_view payload(bytes->data() + 2, length);
      bytes->remove_prefix(2 + length);
      return WireField{tag >> 3, payload};
    }
  }
  const std::optional<WireHeader> header = ParseWireHeader(*bytes, bytes->size());
  if (!header) return std::nullopt;
  WireField field{header->number};
  if (header->has_payload) field.payload = bytes->substr(header->size, header->following);
  bytes->remove_prefix(header->size + header->following);
  return field;
}

bool IsNestedDeeperThan(std::string_view bytes, size_t depth) {
  std::vector<std::string_view> open_messages = {bytes};
  while (!open_messages.empty() && open_messages.size() <= depth) {
    const std::optional<WireField> field = TakeField(&open_messages.back());
    if (!field) {
      open_messages.pop_back();
    } else if (field->payload) {
      open_messages.push_back(*field->payload);
    }
  }
  return !open_messages.empty();
}

}  // namespace graphrun
