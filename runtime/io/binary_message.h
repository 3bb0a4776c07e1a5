// Parses the binary form of model files, within the limit on nesting.
#ifndef GRAPHRUN_RUNTIME_IO_BINARY_MESSAGE_H_
#define GRAPHRUN_RUNTIME_IO_BINARY_MESSAGE_H_

#include <string_view>

#include "runtime/core/status.h"

namespace google::protobuf {
class MessageLite;
}  // namespace google::protobuf

namespace graphrun {

bool MergeBinary(std::string_view bytes, google::protobuf::MessageLite* message);

// For bytes that are no binary model. Fails where there is more to say than that.
Status ExplainBinaryFailure(std::string_view bytes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_BINARY_MESSAGE_H_
