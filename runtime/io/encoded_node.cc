#include "runtime/io/encoded_node.h"

#include <google/protobuf/io/coded_stream.h>

#include <climits>

#include "runtime/core/protobuf_releases.h"
#include "runtime/core/status.h"

namespace graphrun {

std::optional<NodeFields> SplitNode(std::string_view bytes) {
  constexpr uint8_t kMore = 0x80;  // In a byte of a varint.
  constexpr uint8_t kLengthDelimited = 2;
  std::optional<NodeFields> fields(std::in_place);
  const char* attrs_begin = nullptr;
  const char* attrs_end = nullptr;
  // A tag of one byte, a length of one or two, and the payload.
  while (!bytes.empty()) {
    const auto byte = [bytes](size_t i) -> uint8_t { return i < bytes.size() ? bytes[i] : kMore; };
    const int number = byte(0) >> 3;
    const size_t header = byte(1) < kMore ? 2 : 3;
    const size_t length = byte(1) % kMore + (header == 3 ? byte(2) * size_t{kMore} : 0);
    if (byte(0) >= kMore || byte(0) % 8 != kLengthDelimited || byte(header - 1) >= kMore ||
        header + length > bytes.size()) {
      return std::nullopt;
    }
    const std::string_view payload = bytes.substr(header, length);
    if (number == proto::NodeDef::kNameFieldNumber) {
      fields->name = payload;
    } else if (number == proto::NodeDef::kOpFieldNumber) {
      fields->op = payload;
    } else if (number == proto::NodeDef::kInputFieldNumber) {
      fields->inputs.push_back(payload);
    } else if (number == proto::NodeDef::kDeviceFieldNumber) {
      fields->device = payload;
    } else if (number == proto::NodeDef::kAttrFieldNumber) {
      if (attrs_begin == nullptr) attrs_begin = bytes.data();
      attrs_end = payload.data() + payload.size();
    } else {
      fields->has_other_fields = true;
    }
    bytes.remove_prefix(header + length);
  }
  fields->attrs.emplace(attrs_begin, attrs_end);
  return fields;
}

NodeFields EncodedNode::Fields() const {
  if (size_ != kIsMessage) {
    return SplitNode(std::string_view(static_cast<const char*>(data_), size_)).value();
  }
  const auto& def = *static_cast<const proto::NodeDef*>(data_);
  return {def.name(), def.op(), def.device(), {def.input().begin(), def.input().end()}};
}

const proto::NodeDef& EncodedNode::Decode(google::protobuf::Arena* arena) const {
  if (size_ == kIsMessage) return *static_cast<const proto::NodeDef*>(data_);
  auto* const def = NewMessage<proto::NodeDef>(arena);
  ParseAgain(std::string_view(static_cast<const char*>(data_), size_), def);
  return *def;
}

void ParseAgain(std::string_view bytes, google::protobuf::MessageLite* message) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(INT_MAX);
  if (!message->MergeFromCodedStream(&input)) ThrowLogicError("a message no longer parses");
}

}  // namespace graphrun
