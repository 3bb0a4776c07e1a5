// The messages of TensorFlow Serving's PredictionService.
#ifndef GRAPHRUN_SERVER_PROTOCOL_GRPC_API_H_
#define GRAPHRUN_SERVER_PROTOCOL_GRPC_API_H_

#include <string_view>

#include "server/protocol/work.h"

namespace graphrun::server {

template <typename Message>
StatusOr<Message> ParseRequest(std::string_view bytes) {
  Message message;
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return message;
  return errors::InvalidArgument("the request is no ", Message::descriptor()->name());
}

// `method` is such as "Predict". Any that the service lacks is UNIMPLEMENTED.
StatusOr<Work> DecodeGrpcRequest(const DecodeContext& context, std::string_view method,
                                 std::string_view request);

// Runs the requests in assets.extra/tf_serving_warmup_requests, if the folder at `path` has that.
Status ReplayWarmUpRecords(const std::shared_ptr<ModelVersion>& version, const std::string& path,
                           int repeats, const Cancellation& cancellation);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_GRPC_API_H_
