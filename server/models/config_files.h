// Reads and checks TensorFlow Serving's configuration files.
#ifndef GRAPHRUN_SERVER_MODELS_CONFIG_FILES_H_
#define GRAPHRUN_SERVER_MODELS_CONFIG_FILES_H_

#include <chrono>
#include <string>

#include "graphrun.h"
#include "graphrun/server/config.pb.h"

namespace graphrun::server {

// An error names the line.
Status ReadTextMessage(const std::string& path, google::protobuf::Message* message);

Status CheckModelConfig(const serving::ModelServerConfig& config);

struct BatchingOptions {
  int64_t max_rows = 1000;
  std::chrono::microseconds timeout{0};  // How long a batch that is not full waits for more.
  int64_t max_enqueued_batches = 10;     // Of one version of a model.
  int threads = 0;                       // 0 is one for each core.
};

// Logs a note on the parameters that have no effect.
StatusOr<BatchingOptions> ReadBatchingOptions(const std::string& path);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_CONFIG_FILES_H_
