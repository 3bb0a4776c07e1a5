// The command line of graphrun_server. docs/serving.md explains it.
#ifndef GRAPHRUN_SERVER_FLAGS_H_
#define GRAPHRUN_SERVER_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace graphrun::server {

// Each has the name of its flag.
struct Flags {
  std::string host = "127.0.0.1";
  int port = 8500;
  int rest_api_port = 0;
  std::string grpc_socket_path;
  std::vector<std::string> grpc_channel_arguments;
  std::string ssl_config_file;
  std::string monitoring_config_file;
  bool rest_api_enable_cors_support = false;
  bool allow_remote_config_reload = false;
  bool enable_signature_method_name_check = false;
  bool enable_serialization_as_tensor_content = false;

  std::string model_name = "default";
  std::string model_base_path;
  std::string model_config_file;
  double model_config_file_poll_wait_seconds = 0;
  double file_system_poll_wait_seconds = 1;
  int max_num_load_retries = 5;
  int64_t load_retry_interval_micros = 60'000'000;
  bool allow_version_labels_for_unavailable_models = false;
  std::vector<std::string> saved_model_tags;
  bool enable_model_warmup = true;
  int num_request_iterations_for_warmup = 0;

  std::vector<std::string> plugins;
  std::string device = "cpu";
  std::string precision;
  int threads = 0;
  int rest_api_num_threads = 0;
  int grpc_max_threads = 0;
  bool enable_batching = false;
  std::string batching_parameters_file;
  bool enable_per_model_batching_parameters = false;

  int rest_api_timeout_in_ms = 30'000;
  int client_timeout_in_ms = 30'000;
  int max_request_bytes = 64 << 20;
  int max_queued_requests = 1024;
  int max_connections = 1000;
};

// Returns an exit status if the program is to end, having said why. Logs a note on each flag that
// has no effect.
std::optional<int> ParseFlags(int count, char** words, Flags* flags);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_FLAGS_H_
