// What the flags, and the files that they name, mean for each part of the server.
#ifndef GRAPHRUN_SERVER_SETTINGS_H_
#define GRAPHRUN_SERVER_SETTINGS_H_

#include <optional>
#include <string>

#include "server/flags.h"
#include "server/models/model_keeper.h"
#include "server/net/grpc_server.h"

namespace graphrun::server {

struct Settings {
  static StatusOr<Settings> Of(const Flags& flags);

  VersionOptions versions;
  KeeperOptions keeper;
  DispatchOptions dispatch;
  HttpOptions http;
  GrpcOptions grpc;  // But for its `reload`.
  std::optional<std::string> metrics_path;
};

// From the file as it is now, or else from the flags.
StatusOr<serving::ModelServerConfig> ReadModelConfig(const Flags& flags);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_SETTINGS_H_
