#include "runtime/io/wire_format.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace graphrun {

std::optional<WireField> TakeField(std::string_view* bytes) {
  enum WireType { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
  constexpr size_t kLongestHeader = 15;  // A tag and a varint.
  google::protobuf::io::CodedInputStream header(
      reinterpret_cast<const uint8_t*>(bytes->data()),
      static_cast<int>(std::min(bytes->size(), kLongestHeader)));
  const uint32_t tag = header.ReadTag();
  const uint32_t type = tag & 7;
  WireField field{static_cast<int>(tag >> 3)};
  if (field.number == 0) return std::nullopt;

  uint64_t length = type == kFixed64 ? 8 : 4;
  if (type == kVarint || type == kLengthDelimited) {
    if (!header.ReadVarint64(&length)) return std::nullopt;
    if (type == kVarint) length = 0;
  } else if (type != kFixed32 && type != kFixed64) {
    return std::nullopt;
  }
  const std::string_view rest = bytes->substr(header.CurrentPosition());
  if (length > rest.size()) return std::nullopt;
  if (type == kLengthDelimited) field.payload = rest.substr(0, length);
  *bytes = rest.substr(length);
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
