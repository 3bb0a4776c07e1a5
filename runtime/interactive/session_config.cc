#include "runtime/interactive/session_config.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "graphrun/proto/config.pb.h"
#include "runtime/core/parallel.h"
#include "runtime/interactive/parse_message.h"
#include "runtime/registry/gpu_backend.h"

namespace graphrun {
namespace {

TimeLimit TimeLimitOf(int64_t milliseconds) {
  return milliseconds > 0 ? TimeLimit(milliseconds) : std::nullopt;
}

int ConfiguredThreads(const proto::ConfigProto& config) {
  int threads = config.intra_op_parallelism_threads();
  const char* const fallback = std::getenv("TF_NUM_INTRAOP_THREADS");
  if (threads == 0 && fallback != nullptr && !absl::SimpleAtoi(fallback, &threads)) return 0;
  return std::clamp(threads, 0, kMaxThreadCount);
}

// The count is a limit, so it is no error that there is no GPU.
bool UsesGpu(const proto::ConfigProto& config) {
  const auto allows_gpu = [](const auto& count) {
    return count.key() == "GPU" && count.value() > 0;
  };
  return absl::c_any_of(config.device_count(), allows_gpu) && OpenGpu({}).ok();
}

}  // namespace

StatusOr<SessionConfig> SessionConfig::Parse(std::string_view config_proto) {
  TF_ASSIGN_OR_RETURN(const auto config, ParseMessage<proto::ConfigProto>(config_proto));
  SessionConfig result{.time_limit = TimeLimitOf(config.operation_timeout_in_ms())};
  result.options.threads = ConfiguredThreads(config);
  if (!UsesGpu(config)) return result;

  const std::string& visible = config.gpu_options().visible_device_list();
  const std::string first = visible.substr(0, visible.find(','));
  TF_RETURN_IF_ERROR(
      errors::WithContext(ChooseDevice(first.empty() ? "gpu" : "gpu:" + first, &result.options),
                          "visible_device_list"));
  const char* const tf32 = std::getenv("GRAPHRUN_ALLOW_TF32");
  result.options.allow_tf32 = tf32 != nullptr && std::string_view(tf32) == "1";
  result.options.soft_placement = config.allow_soft_placement();
  return result;
}

StatusOr<TimeLimit> ParseTimeLimit(std::string_view run_options) {
  if (run_options.empty()) return TimeLimit();
  TF_ASSIGN_OR_RETURN(const auto options, ParseMessage<proto::RunOptions>(run_options));
  return TimeLimitOf(options.timeout_in_ms());
}

std::vector<DeviceDescription> DescribeDevices(DeviceKind kind) {
  const auto describe = [](const char* type, int64_t memory_bytes) {
    return DeviceDescription{StrCat("/job:localhost/replica:0/task:0/device:", type, ":0"), type,
                             memory_bytes};
  };
  std::vector devices = {describe(DEVICE_CPU, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  if (kind == DeviceKind::kGpu) devices.push_back(describe(DEVICE_GPU, 0));
  return devices;
}

}  // namespace graphrun
