// The paths and the bodies of TensorFlow Serving's REST API.
#ifndef GRAPHRUN_SERVER_PROTOCOL_REST_API_H_
#define GRAPHRUN_SERVER_PROTOCOL_REST_API_H_

#include <string>
#include <string_view>

#include "server/protocol/work.h"

namespace graphrun::server {

struct RestRoute {
  enum class Kind { kList, kStatus, kMetadata, kPredict, kClassify, kRegress };

  bool runs_model() const { return kind >= Kind::kPredict; }

  Kind kind;
  serving::ModelSpec spec;
};

// `path` begins with /v1/, and has no query.
StatusOr<RestRoute> ParseRoute(std::string_view method, std::string_view path);

// For a route that runs a model.
StatusOr<Work> DecodeRestRequest(const DecodeContext& context, const RestRoute& route,
                                 std::string_view body);

// As TensorFlow Serving has them.
int HttpStatusOf(StatusCode code);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_REST_API_H_
