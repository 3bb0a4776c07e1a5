// What the server's URLs do.
#ifndef GRAPHRUN_SERVER_NET_REST_HANDLER_H_
#define GRAPHRUN_SERVER_NET_REST_HANDLER_H_

#include <chrono>
#include <string>

#include "server/dispatch/dispatcher.h"
#include "server/net/http_server.h"

namespace graphrun::server {

// An HttpServer::Handler. Only what runs a model goes to the dispatcher, so a server that is
// overloaded still says how it is.
struct RestHandler {
  void operator()(HttpRequest request, HttpServer::Respond respond) const;

  const CurrentCatalog* catalog;
  Dispatcher* dispatcher;
  const Metrics* metrics;  // May be null.
  std::string metrics_path;
  std::chrono::milliseconds timeout;
  size_t max_request_bytes;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_NET_REST_HANDLER_H_
