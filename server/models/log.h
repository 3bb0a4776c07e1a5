// What the server tells its operator.
#ifndef GRAPHRUN_SERVER_MODELS_LOG_H_
#define GRAPHRUN_SERVER_MODELS_LOG_H_

#include <string_view>

namespace graphrun::server {

// Writes one line to standard error, with control characters escaped. Thread-safe.
void Log(std::string_view message);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_LOG_H_
