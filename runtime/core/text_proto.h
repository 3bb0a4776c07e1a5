// Protocol buffers in text format.
#ifndef GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_
#define GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_

#include <optional>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace graphrun {

struct TextProtoError {
  int line = 1;  // Both count from 1.
  int column = 1;
  std::string message;
};

// Replaces the contents of `message`. Returns the first error, if any, and prints nothing.
std::optional<TextProtoError> ParseTextProto(std::string_view text,
                                             google::protobuf::Message* message);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TEXT_PROTO_H_
