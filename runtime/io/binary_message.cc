#include "runtime/io/binary_message.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <climits>

#include "runtime/core/limit_errors.h"
#include "runtime/io/foreign_format.h"
#include "runtime/io/wire_format.h"

namespace graphrun {

bool MergeBinary(std::string_view bytes, google::protobuf::MessageLite* message) {
  if (bytes.size() > INT_MAX) return false;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(static_cast<int>(GetLimit(Limit::kNesting)));
  return message->MergeFromCodedStream(&input) && input.ConsumedEntireMessage();
}

Status ExplainBinaryFailure(std::string_view bytes) {
  TF_RETURN_IF_ERROR(CheckNotForeignFormat(bytes));
  if (!IsNestedDeeperThan(bytes, GetLimit(Limit::kNesting))) return OkStatus();
  return LimitExceeded(Limit::kNesting, "its messages are nested too deeply");
}

}  // namespace graphrun
