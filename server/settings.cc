#include "server/settings.h"

#include <algorithm>

namespace graphrun::server {
namespace {

int CoreCount() { return Session(std::make_shared<Graph>()).threads(); }

StatusOr<VersionOptions> VersionOptionsOf(const Flags& flags) {
  VersionOptions options{.warms_up = flags.enable_model_warmup,
                         .has_own_batching = flags.enable_per_model_batching_parameters};
  if (!flags.saved_model_tags.empty()) options.load.tags = flags.saved_model_tags;
  options.session.threads = flags.threads;
  TF_RETURN_IF_ERROR(ChooseDevice(flags.device, &options.session));
  TF_ASSIGN_OR_RETURN(options.session.precision, PrecisionNamed(flags.precision));
  // A device that is not there is a fault of the flags, not of each model.
  TF_RETURN_IF_ERROR(Session(std::make_shared<Graph>(), options.session).Prepare({}).status());
  if (flags.enable_batching) options.batching.emplace();
  if (!flags.batching_parameters_file.empty()) {
    TF_ASSIGN_OR_RETURN(options.batching, ReadBatchingOptions(flags.batching_parameters_file));
  }
  return options;
}

DispatchOptions DispatchOptionsOf(const Flags& flags,
                                  const std::optional<BatchingOptions>& batching) {
  constexpr size_t kTensorBytesOfARequestByte = 8;  // "0," can stand for an int64.
  const int workers = std::max(flags.rest_api_num_threads, flags.grpc_max_threads);
  DispatchOptions options{
      .workers = std::min(workers > 0 ? workers : 2 * CoreCount(), kMaxThreadCount),
      .max_requests = flags.max_queued_requests,
      .batch_patience = std::chrono::milliseconds(flags.rest_api_timeout_in_ms) / 2.0,
      .decoding = {.max_tensor_bytes = kTensorBytesOfARequestByte * flags.max_request_bytes,
                   .checks_method_names = flags.enable_signature_method_name_check,
                   .fields = flags.enable_serialization_as_tensor_content ? TensorFields::kContent
                                                                          : TensorFields::kTyped}};
  if (batching) options.batch_threads = batching->threads > 0 ? batching->threads : CoreCount();
  return options;
}

StatusOr<serving::SSLConfig> ReadTls(const std::string& path) {
  serving::SSLConfig tls;
  TF_RETURN_IF_ERROR(ReadTextMessage(path, &tls));
  if (tls.server_key().empty() || tls.server_cert().empty())
    return errors::InvalidArgument("'", path, "' needs a server_key and a server_cert");
  if (tls.client_verify() && tls.custom_ca().empty())
    return errors::InvalidArgument("'", path, "' needs a custom_ca to verify clients with");
  return tls;
}

StatusOr<GrpcOptions> GrpcOptionsOf(const Flags& flags, const HttpOptions& http) {
  GrpcOptions options{.limits = http.limits,
                      .grace = std::chrono::milliseconds(flags.rest_api_timeout_in_ms)};
  if (flags.port != 0) options.addresses.push_back(JoinHostAndPort(http.host, flags.port));
  if (!flags.grpc_socket_path.empty())
    options.addresses.push_back("unix:" + flags.grpc_socket_path);
  for (const std::string& argument : flags.grpc_channel_arguments) {
    const size_t equals = argument.find('=');
    options.channel_arguments[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  if (!flags.ssl_config_file.empty()) {
    TF_ASSIGN_OR_RETURN(options.tls, ReadTls(flags.ssl_config_file));
  }
  return options;
}

StatusOr<std::optional<std::string>> MetricsPathOf(const Flags& flags) {
  if (flags.monitoring_config_file.empty()) return std::nullopt;
  serving::MonitoringConfig config;
  TF_RETURN_IF_ERROR(ReadTextMessage(flags.monitoring_config_file, &config));
  if (!config.prometheus_config().enable()) return std::nullopt;
  const std::string& path = config.prometheus_config().path();
  if (path.empty()) return "/monitoring/prometheus/metrics";
  return path.starts_with('/') ? path : "/" + path;
}

}  // namespace

StatusOr<Settings> Settings::Of(const Flags& flags) {
  Settings settings{
      .keeper = {flags.max_num_load_retries,
                 std::chrono::microseconds(flags.load_retry_interval_micros),
                 flags.allow_version_labels_for_unavailable_models},
      .http = {.host = flags.host == "localhost" ? "127.0.0.1" : flags.host,
               .port = flags.rest_api_port,
               .limits = {static_cast<size_t>(flags.max_request_bytes), flags.max_connections,
                          std::chrono::milliseconds(flags.client_timeout_in_ms)},
               .allows_any_origin = flags.rest_api_enable_cors_support}};
  TF_ASSIGN_OR_RETURN(settings.versions, VersionOptionsOf(flags));
  settings.dispatch = DispatchOptionsOf(flags, settings.versions.batching);
  TF_ASSIGN_OR_RETURN(settings.grpc, GrpcOptionsOf(flags, settings.http));
  TF_ASSIGN_OR_RETURN(settings.metrics_path, MetricsPathOf(flags));
  return settings;
}

StatusOr<serving::ModelServerConfig> ReadModelConfig(const Flags& flags) {
  serving::ModelServerConfig config;
  if (flags.model_config_file.empty()) {
    serving::ModelConfig* const model = config.mutable_model_config_list()->add_config();
    model->set_name(flags.model_name);
    model->set_base_path(flags.model_base_path);
  } else {
    TF_RETURN_IF_ERROR(ReadTextMessage(flags.model_config_file, &config));
  }
  TF_RETURN_IF_ERROR(CheckModelConfig(config));
  return config;
}

}  // namespace graphrun::server
