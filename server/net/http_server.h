// HTTP/1.1 over TCP, with limits on what a client can hold up. It knows nothing of models.
#ifndef GRAPHRUN_SERVER_NET_HTTP_SERVER_H_
#define GRAPHRUN_SERVER_NET_HTTP_SERVER_H_

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "graphrun.h"

namespace graphrun::server {

struct ClientLimits {
  // The requests that are being read or answered may together be this many times the largest.
  static constexpr size_t kLargestRequestsAtOnce = 16;

  size_t max_request_bytes = size_t{64} << 20;
  int max_connections = 1000;

  // For a request to arrive once it has begun, and for its reply to be taken.
  std::chrono::milliseconds timeout{30'000};
};

struct HttpRequest {
  std::string method;
  std::string path;  // Without its query.
  std::string content_encoding;
  std::string body;
};

struct HttpReply {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
};

struct HttpOptions {
  std::string host;
  int port = 0;
  ClientLimits limits;
  bool allows_any_origin = false;
};

class HttpServer {
 public:
  using Respond = std::function<void(HttpReply reply)>;

  // It is called on the server's one thread, and must not block. Any thread may respond, once.
  using Handler = std::function<void(HttpRequest request, Respond respond)>;

  static StatusOr<std::unique_ptr<HttpServer>> Start(const HttpOptions& options, Handler handler);

  // Stops listening, and closes each connection once its present request is answered.
  virtual void BeginToStop() = 0;

  // Waits for that.
  virtual ~HttpServer() = default;
};

// "127.0.0.1:80", "[::1]:80"
std::string JoinHostAndPort(const std::string& host, int port);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_NET_HTTP_SERVER_H_
