// The REST API's replies about models. They are protobuf's JSON, where 64-bit numbers are strings.
#ifndef GRAPHRUN_SERVER_PROTOCOL_REST_REPORTS_H_
#define GRAPHRUN_SERVER_PROTOCOL_REST_REPORTS_H_

#include <string>

#include "server/protocol/rest_api.h"

namespace graphrun::server {

// For a route that runs no model.
StatusOr<std::string> ReportOn(const Catalog& catalog, const RestRoute& route);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_REST_REPORTS_H_
