#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <climits>
#include <iostream>

#include "graphrun.h"
#include "server/models/log.h"

namespace graphrun::server {
namespace {

// TensorFlow Serving has these for its own workings.
constexpr const char* kWithoutEffect[] = {"num_load_threads",
                                          "num_unload_threads",
                                          "flush_filesystem_caches",
                                          "tensorflow_session_config_file",
                                          "tensorflow_inter_op_parallelism",
                                          "platform_config_file",
                                          "remove_unused_fields_from_bundle_metagraph",
                                          "prefer_tflite_model",
                                          "num_tflite_pools",
                                          "num_tflite_interpreters_per_pool",
                                          "xla_cpu_compilation_enabled",
                                          "xla_gpu_compilation_enabled",
                                          "enable_profiler",
                                          "thread_pool_factory_config_file",
                                          "skip_initialize_tpu"};

constexpr char kFooter[] = R"(
The other flags of tensorflow_model_server are accepted with a note.

Example:
  graphrun_server --rest_api_port=8501 --model_name=shop --model_base_path=exported/)";

const CLI::Range kPort(0, 65535);
const CLI::Range kPositive(1, INT_MAX);
const CLI::Range kThreadCount(0, kMaxThreadCount);
const CLI::Range kSeconds(-1e9, 1e9);

void DeclareListening(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Listening");
  app.add_option("--host", flags.host, "The address to listen on; 0.0.0.0 or :: is all");
  app.add_option("--port", flags.port, "For gRPC; 0 is none")->check(kPort);
  app.add_option("--rest_api_port", flags.rest_api_port, "For REST; 0 is none")->check(kPort);
  app.add_option("--grpc_socket_path", flags.grpc_socket_path, "A Unix socket for gRPC");
  app.add_option("--grpc_channel_arguments", flags.grpc_channel_arguments, "NAME=VALUE,...")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--ssl_config_file", flags.ssl_config_file, "TLS for gRPC");
  app.add_option("--monitoring_config_file", flags.monitoring_config_file, "Prometheus metrics");
  app.add_flag("--rest_api_enable_cors_support", flags.rest_api_enable_cors_support,
               "Let any web page call the REST API");
  app.add_flag("--allow_remote_config_reload", flags.allow_remote_config_reload,
               "Let any gRPC client choose the models, from any path");
  app.add_flag("--enable_signature_method_name_check", flags.enable_signature_method_name_check,
               "Call a signature only by the method that it states");
  app.add_flag("--enable_serialization_as_tensor_content",
               flags.enable_serialization_as_tensor_content, "Reply with tensor_content");
  app.add_flag("--enable_grpc_healthcheck_service")->group("");  // It is always on.
}

void DeclareModels(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Models");
  app.add_option("--model_name", flags.model_name, "Its name in requests");
  app.add_option("--model_base_path", flags.model_base_path,
                 "A folder of numbered versions, or one model");
  app.add_option("--model_config_file", flags.model_config_file, "Several models, as text");
  app.add_option("--model_config_file_poll_wait_seconds", flags.model_config_file_poll_wait_seconds,
                 "How often to read that again; 0 is never")
      ->check(kSeconds);
  app.add_option("--file_system_poll_wait_seconds", flags.file_system_poll_wait_seconds,
                 "How often to look for versions; 0 is once")
      ->check(kSeconds);
  app.add_option("--max_num_load_retries", flags.max_num_load_retries,
                 "Of a broken version that does not change");
  app.add_option("--load_retry_interval_micros", flags.load_retry_interval_micros, "Between those")
      ->check(CLI::Range(-1e15, 1e15));
  app.add_flag("--allow_version_labels_for_unavailable_models",
               flags.allow_version_labels_for_unavailable_models,
               "Let a new label name a version that is yet to come");
  app.add_option("--saved_model_tags", flags.saved_model_tags, "TAG,...")
      ->delimiter(',')
      ->default_str("");
  app.add_flag("--enable_model_warmup", flags.enable_model_warmup,
               "Run a version before it takes requests (default: true)");
  app.add_option("--num_request_iterations_for_warmup", flags.num_request_iterations_for_warmup,
                 "How often to run each warm-up record");
}

void DeclareRunning(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Running");
  app.add_option("--plugin", flags.plugins, "A library of custom ops; may be repeated")
      ->default_str("")
      ->take_all();
  app.add_option("--device", flags.device, "cpu, gpu or gpu:N");
  app.add_option("--precision,--mixed_precision", flags.precision)
      ->check(CLI::IsMember({"", "float32", "bfloat16", "int8"}));
  app.add_option("--threads,--tensorflow_intra_op_parallelism,--tensorflow_session_parallelism",
                 flags.threads, "Of one run; 0 is one for each core")
      ->check(kThreadCount);
  app.add_option("--rest_api_num_threads", flags.rest_api_num_threads,
                 "How many requests run at once; 0 is two for each core")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--grpc_max_threads", flags.grpc_max_threads, "The same; the larger counts")
      ->check(CLI::NonNegativeNumber);
  app.add_flag("--enable_batching", flags.enable_batching, "Join requests into batches");
  app.add_option("--batching_parameters_file", flags.batching_parameters_file, "Their sizes");
  app.add_flag("--enable_per_model_batching_parameters", flags.enable_per_model_batching_parameters,
               "Prefer a version's own batching_params.pbtxt");
}

void DeclareLimits(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Limits");
  app.add_option("--rest_api_timeout_in_ms", flags.rest_api_timeout_in_ms,
                 "For a REST request to wait and run")
      ->check(kPositive);
  app.add_option("--client_timeout_in_ms", flags.client_timeout_in_ms,
                 "For a client to send a request, or to take a reply")
      ->check(kPositive);
  app.add_option("--max_request_bytes", flags.max_request_bytes)->check(kPositive);
  app.add_option("--max_queued_requests", flags.max_queued_requests, "Waiting or running")
      ->check(kPositive);
  app.add_option("--max_connections", flags.max_connections, "For REST")->check(kPositive);
}

// Flags that were meant to protect something must not seem to.
struct Safeguards {
  bool use_alts_credentials = false;
  double per_process_gpu_memory_fraction = 0;
};

// Empty if all is well.
std::string FaultIn(const Flags& flags, const Safeguards& safeguards) {
  SessionOptions session;
  if (const Status status = ChooseDevice(flags.device, &session); !status.ok())
    return status.error_message();
  if (safeguards.use_alts_credentials)
    return "--use_alts_credentials is not supported; use TLS, with --ssl_config_file";
  if (safeguards.per_process_gpu_memory_fraction != 0 && flags.device != "cpu")
    return "--per_process_gpu_memory_fraction is not supported, so nothing would limit that memory";
  if (flags.model_base_path.empty() && flags.model_config_file.empty())
    return "give --model_base_path or --model_config_file";
  if (flags.port == 0 && flags.rest_api_port == 0 && flags.grpc_socket_path.empty())
    return "give --port, --rest_api_port or --grpc_socket_path";
  if (flags.port != 0 && flags.port == flags.rest_api_port)
    return StrCat("--port and --rest_api_port are both ", flags.port);
  if (!flags.batching_parameters_file.empty() && !flags.enable_batching)
    return "--batching_parameters_file needs --enable_batching";
  for (const std::string& argument : flags.grpc_channel_arguments) {
    if (!argument.empty() && argument.find('=') == std::string::npos)
      return StrCat("--grpc_channel_arguments: expected NAME=VALUE, found '", argument, "'");
  }
  return "";
}

// Scripts leave a flag unset as "--name=", where CLI11 would take the next word for its value.
std::vector<std::string> WordsForParser(int count, char** words) {
  std::vector<std::string> reversed;
  for (int i = count - 1; i > 0; --i) {
    const std::string_view word = words[i];
    if (!word.starts_with("--") || word.find('=') != word.size() - 1) reversed.emplace_back(word);
  }
  return reversed;
}

}  // namespace

std::optional<int> ParseFlags(int count, char** words, Flags* flags) {
  CLI::App app("Serves models to the clients of TensorFlow Serving.", "graphrun_server");
  app.footer(kFooter);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  app.get_formatter()->enable_footer_formatting(false);
#endif
  app.set_version_flag("--version", "graphrun_server " GRAPHRUN_VERSION);
  app.option_defaults()->always_capture_default()->take_last();
  DeclareListening(app, *flags);
  DeclareModels(app, *flags);
  DeclareRunning(app, *flags);
  DeclareLimits(app, *flags);
  app.get_option("--saved_model_tags")->take_all();
  app.get_option("--grpc_channel_arguments")->take_all();

  app.option_defaults()->group("");
  Safeguards safeguards;
  app.add_flag("--use_alts_credentials", safeguards.use_alts_credentials);
  app.add_option("--per_process_gpu_memory_fraction", safeguards.per_process_gpu_memory_fraction);
  for (const char* name : kWithoutEffect) app.add_option(StrCat("--", name))->expected(0, 1);

  std::string fault;
  try {
    app.parse(WordsForParser(count, words));
    fault = FaultIn(*flags, safeguards);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    fault = error.what();
  }
  if (!fault.empty()) {
    std::cerr << "graphrun_server: " << fault << "\n  See 'graphrun_server --help'.\n";
    return 2;
  }
  for (const char* name : kWithoutEffect) {
    if (app.count(StrCat("--", name)) > 0) Log(StrCat("note: --", name, " has no effect here"));
  }
  if (safeguards.per_process_gpu_memory_fraction != 0)
    Log("note: --per_process_gpu_memory_fraction has no effect on the CPU");
  return std::nullopt;
}

}  // namespace graphrun::server
