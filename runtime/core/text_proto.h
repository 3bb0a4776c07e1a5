// Protocol buffers in text format.
#ifndef GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_
#define GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_

#include <google/protobuf/text_format.h>

#include <optional>
#include <string>
#include <string_view>

namespace graphrun {

struct TextProtoError {
  int line = 1;  // Both count from 1.
  int column = 1;
  std::string message;
};

// Replaces the contents of `message`. Returns the first error, if any, and prints nothing.
// `finder` may be null.
std::optional<TextProtoError> ParseTextProto(
    std::string_view text, google::protobuf::Message* message,
    const google::protobuf::TextFormat::Finder* finder = nullptr, bool skips_unknown = false);

// ShortDebugString would do, but newer releases of protobuf mark what that gives.
std::string TextOnOneLine(const google::protobuf::Message& message);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_
