// PredictionService, ModelService and gRPC's health service.
#ifndef GRAPHRUN_SERVER_NET_GRPC_SERVER_H_
#define GRAPHRUN_SERVER_NET_GRPC_SERVER_H_

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/dispatch/dispatcher.h"
#include "server/net/http_server.h"

namespace graphrun::server {

struct GrpcOptions {
  std::vector<std::string> addresses;  // "127.0.0.1:8500", "unix:/run/models"
  std::optional<serving::SSLConfig> tls;
  std::map<std::string, std::string> channel_arguments;
  ClientLimits limits;

  // Once the server is stopping, the calls that have begun get this long.
  std::chrono::milliseconds grace{30'000};

  // Without it, clients may not change the configuration.
  std::function<Status(const serving::ModelServerConfig& config)> reload;
};

class GrpcServer {
 public:
  static StatusOr<std::unique_ptr<GrpcServer>> Start(GrpcOptions options,
                                                     const CurrentCatalog* catalog,
                                                     Dispatcher* dispatcher);

  // Takes no more calls, and waits for those that have begun.
  virtual ~GrpcServer() = default;

  // What the health service says.
  virtual void SetReady(bool is_ready) = 0;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_NET_GRPC_SERVER_H_
