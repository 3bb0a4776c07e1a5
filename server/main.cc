// graphrun_server: loads the models, listens, and stops in good order on a signal.
#include <google/protobuf/util/message_differencer.h>
#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <stop_token>

#include "server/models/log.h"
#include "server/net/rest_handler.h"
#include "server/protocol/grpc_api.h"
#include "server/settings.h"

namespace graphrun::server {
namespace {

// Calls `task` on a thread of its own until it goes. With no positive interval, it never does.
std::jthread Every(double seconds, std::function<void()> task) {
  if (seconds <= 0) return {};
  return std::jthread([seconds, task = std::move(task)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    const auto is_over = [&stop] { return stop.stop_requested(); };
    while (!never.wait_for(lock, stop, std::chrono::duration<double>(seconds), is_over)) task();
  });
}

// Applies the file whenever it has changed. One that is not valid is reported once.
class ConfigWatcher {
 public:
  ConfigWatcher(const Flags& flags, serving::ModelServerConfig applied, ModelKeeper* keeper)
      : flags_(flags), applied_(std::move(applied)), keeper_(keeper) {}

  void operator()() {
    const StatusOr<serving::ModelServerConfig> config = ReadModelConfig(flags_);
    if (std::exchange(fault_, config.status()) != config.status() && !config.ok())
      Log("error: the configuration stays as it was: " + Status(fault_).error_message());
    if (!config.ok() || google::protobuf::util::MessageDifferencer::Equals(*config, applied_))
      return;
    applied_ = *config;
    keeper_->Configure(applied_).IgnoreError();  // It has logged that.
  }

 private:
  const Flags& flags_;
  serving::ModelServerConfig applied_;
  ModelKeeper* keeper_;
  absl::Status fault_;
};

ModelKeeper::Loader LoaderOf(const Flags& flags, const VersionOptions& options,
                             const Cancellation& stopping) {
  return [&](const std::string& name, int64_t number,
             const std::string& path) -> StatusOr<std::shared_ptr<ModelVersion>> {
    TF_ASSIGN_OR_RETURN(auto version, ModelVersion::Load(name, number, path, options, stopping));
    if (options.warms_up) {
      const int repeats = std::max(flags.num_request_iterations_for_warmup, 1);
      TF_RETURN_IF_ERROR(ReplayWarmUpRecords(version, path, repeats, stopping));
    }
    return version;
  };
}

void Announce(const Flags& flags, const Settings& settings) {
  const HttpOptions& http = settings.http;
  for (const std::string& address : settings.grpc.addresses)
    Log(StrCat("listening for gRPC on ", address, settings.grpc.tls ? ", with TLS" : ""));
  if (http.port != 0) Log("listening for REST on http://" + JoinHostAndPort(http.host, http.port));
  if (http.port != 0 && settings.grpc.tls) Log("note: TLS protects gRPC alone, not the REST port");
  if (flags.host == Flags().host) {
    Log("only this machine can connect, by loopback; in a container, or for other machines, give "
        "--host=0.0.0.0");
  }
}

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

// The first signal lets the requests finish. A second ends the process at once.
class StopSignal {
 public:
  // Must come before any other thread, which inherits the mask.
  StopSignal() {
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::thread([this] {
      int signal = 0;
      sigwait(&signals_, &signal);
      cancellation_.Cancel();
      has_come_ = true;
      has_come_.notify_all();
      sigwait(&signals_, &signal);
      std::_Exit(128 + signal);
    }).detach();
  }

  void Wait() const { has_come_.wait(false); }
  const Cancellation& cancellation() const { return cancellation_; }

 private:
  const sigset_t signals_ = StopSignals();
  Cancellation cancellation_;
  std::atomic<bool> has_come_ = false;
};

void PrepareProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

Status Serve(const Flags& flags, const StopSignal& stop) {
  TF_RETURN_IF_ERROR(CheckLimitVariables());
  for (const std::string& plugin : flags.plugins) TF_RETURN_IF_ERROR(LoadPlugin(plugin));
  TF_ASSIGN_OR_RETURN(Settings settings, Settings::Of(flags));
  TF_ASSIGN_OR_RETURN(const serving::ModelServerConfig config, ReadModelConfig(flags));

  // The ports open after the first load, since scripts take an open port for a ready server.
  CurrentCatalog catalog;
  ModelKeeper keeper(settings.keeper, LoaderOf(flags, settings.versions, stop.cancellation()),
                     &catalog);
  const Status first_load = keeper.Configure(config);
  if (!stop.cancellation().Check().ok()) return OkStatus();
  if (flags.file_system_poll_wait_seconds <= 0) TF_RETURN_IF_ERROR(first_load);

  const auto metrics = settings.metrics_path ? std::make_unique<Metrics>() : nullptr;
  Dispatcher dispatcher(settings.dispatch, &catalog, metrics.get());
  std::unique_ptr<HttpServer> http;
  if (settings.http.port != 0) {
    const RestHandler handler{&catalog,
                              &dispatcher,
                              metrics.get(),
                              settings.metrics_path.value_or(""),
                              std::chrono::milliseconds(flags.rest_api_timeout_in_ms),
                              settings.http.limits.max_request_bytes};
    TF_ASSIGN_OR_RETURN(http, HttpServer::Start(settings.http, handler));
  }
  std::unique_ptr<GrpcServer> grpc;
  if (!settings.grpc.addresses.empty()) {
    if (flags.allow_remote_config_reload)
      settings.grpc.reload = std::bind_front(&ModelKeeper::Configure, &keeper);
    TF_ASSIGN_OR_RETURN(grpc, GrpcServer::Start(settings.grpc, &catalog, &dispatcher));
  }
  Announce(flags, settings);

  const std::jthread version_polls =
      Every(flags.file_system_poll_wait_seconds, [&keeper] { keeper.Poll(); });
  const std::jthread config_polls =
      Every(flags.model_config_file.empty() ? 0 : flags.model_config_file_poll_wait_seconds,
            ConfigWatcher(flags, config, &keeper));
  std::jthread health_updates = Every(grpc && !catalog.Get()->readiness.ok() ? 0.1 : 0,
                                      [&] { grpc->SetReady(catalog.Get()->readiness.ok()); });

  stop.Wait();
  Log("stopping, once the requests in flight are answered");
  health_updates = {};
  dispatcher.Hurry();
  if (http) http->BeginToStop();
  grpc.reset();
  http.reset();
  return OkStatus();
}

}  // namespace
}  // namespace graphrun::server

int main(int count, char** words) {
  graphrun::server::Flags flags;
  if (const std::optional<int> status = ParseFlags(count, words, &flags)) return *status;
  graphrun::server::PrepareProcess();
  static const auto* const stop = new graphrun::server::StopSignal;  // Its thread outlives main.
  const graphrun::Status status = Serve(flags, *stop);
  if (!status.ok()) std::cerr << "graphrun_server: " << status.ToString() << "\n";
  return status.ok() ? 0 : 1;
}
