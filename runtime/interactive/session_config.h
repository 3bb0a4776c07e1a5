// What TensorFlow's ConfigProto and RunOptions mean to graphrun. docs/c-api.md has the table.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_SESSION_CONFIG_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_SESSION_CONFIG_H_

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/executor/session.h"

namespace graphrun {

using TimeLimit = std::optional<std::chrono::milliseconds>;

struct SessionConfig {
  // From a binary ConfigProto, which may be empty.
  static StatusOr<SessionConfig> Parse(std::string_view config_proto);

  SessionOptions options;
  TimeLimit time_limit;  // Of a run that states none.
};

// From a binary RunOptions, which may be empty.
StatusOr<TimeLimit> ParseTimeLimit(std::string_view run_options);

struct DeviceDescription {
  std::string name;  // "/job:localhost/replica:0/task:0/device:CPU:0"
  std::string type;
  int64_t memory_bytes = 0;  // 0 where it is not known.
};

// The CPU comes first.
std::vector<DeviceDescription> DescribeDevices(DeviceKind kind);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_SESSION_CONFIG_H_
